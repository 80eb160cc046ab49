package command

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain makes text safe for a terminal: nothing in it can move the cursor, start
// a line or reorder what is shown.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// PlainLines is Plain for a text whose line breaks and tabs are to stay. Every line gets an end.
func PlainLines(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = Plain(cell)
		}
		plain.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return plain.String()
}

// Table returns rows in aligned columns, with every cell Plain. The first columns are text, and the rest are
// figures, whose digits line up.
func Table(rows [][]string, texts int) string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)); i < texts {
				line += Plain(cell) + padding + "  "
			} else {
				line += padding + Plain(cell) + "  "
			}
		}
		table.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return table.String()
}

// JSON prints a report for --json.
func JSON(w io.Writer, report any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := w.Write(AppendInert(nil, text.Bytes()))
	return err
}

// AppendInert appends JSON to out, and escapes the characters that JSON allows
// in a string but a terminal acts on. The value stays the same.
func AppendInert(out, text []byte) []byte {
	for _, r := range string(text) {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

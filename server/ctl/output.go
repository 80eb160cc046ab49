package ctl

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"halofy-agent/protocol/command"
)

// output is where a command reports.
type output struct {
	stdout, stderr io.Writer
	json           bool
}

// report prints value as JSON if that was asked for, and otherwise the line.
func (o output) report(value any, format string, args ...any) error {
	if o.json {
		return o.printJSON(value)
	}
	_, err := fmt.Fprintln(o.stdout, command.Plain(fmt.Sprintf(format, args...)))
	return err
}

// remark tells the person something that a script has no use for.
func (o output) remark(format string, args ...any) {
	if !o.json {
		fmt.Fprintln(o.stderr, command.Plain(fmt.Sprintf(format, args...)))
	}
}

func (o output) printJSON(value any) error {
	var text bytes.Buffer
	if err := command.JSON(&text, value); err != nil {
		return err
	}
	_, err := o.stdout.Write(appendInert(nil, text.Bytes()))
	return err
}

// appendInert appends JSON to out, and escapes the characters that JSON allows
// in a string but a terminal acts on. The value stays the same.
func appendInert(out, text []byte) []byte {
	for _, r := range string(text) {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// table prints rows in aligned columns. An empty cell shows as a dash.
func (o output) table(rows [][]string) error {
	w := tabwriter.NewWriter(o.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = command.Plain(cmp.Or(cell, "-"))
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	return w.Flush()
}

// alignRight pads the figures in rows, which start at a column, so that their digits line up.
func alignRight(rows [][]string, first int) [][]string {
	for column := first; column < len(rows[0]); column++ {
		width := 0
		for _, row := range rows {
			width = max(width, len(row[column]))
		}
		for _, row := range rows {
			row[column] = fmt.Sprintf("%*s", width, row[column])
		}
	}
	return rows
}

// csv prints rows for a spreadsheet. Their first columns are text: a cell there
// that would be run as a formula, or read as a number, gets an apostrophe.
func (o output) csv(rows [][]string, texts int) error {
	for _, row := range rows {
		for i, cell := range row[:texts] {
			row[i] = command.Plain(cell)
			start, _ := utf8.DecodeRuneInString(cell)
			_, notNumber := strconv.ParseFloat(cell, 64)
			// Where the list separator is a semicolon, a new cell starts after one.
			row[i] = strings.ReplaceAll(row[i], ";", ";'")
			if !unicode.IsLetter(start) && !unicode.IsDigit(start) || notNumber == nil {
				row[i] = "'" + row[i]
			}
		}
	}
	return csv.NewWriter(o.stdout).WriteAll(rows)
}

// listing says how to show a list.
type listing[T any] struct {
	path   string
	header []string
	row    func(T) []string
	none   string // what to do if it is empty
}

func (l listing[T]) show(c *client, query url.Values) error {
	items := []T{}
	if err := pages(c, l.path, query, func(page []T) error {
		items = append(items, page...)
		return nil
	}); err != nil {
		return err
	}
	return l.print(c, items)
}

func (l listing[T]) print(c *client, items []T) error {
	if c.json {
		return c.printJSON(items)
	}
	if len(items) == 0 {
		c.remark("%s", l.none)
		return nil
	}
	rows := [][]string{l.header}
	for _, item := range items {
		rows = append(rows, l.row(item))
	}
	return c.table(rows)
}

// run is show as a command's body.
func (l listing[T]) run(c *client, _ []string) error { return l.show(c, url.Values{}) }

// when shows a time in the local zone.
func when(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format("2006-01-02 15:04 MST")
}

func commas[S ~string](items []S) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return strings.Join(words, ",")
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

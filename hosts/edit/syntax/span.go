package syntax

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const blanks = " \t\r\n"

// span is where a value lies in the text. What is between brackets is edited
// alike in JSON, in TOML's inline tables and arrays, and in YAML's flow style.
type span struct {
	key    Path // from the parent; a dotted key has several steps
	parent *span
	items  []*span

	start, value, end int // of the key, of the value, and after the value
	comma             int // of the comma that follows, or 0

	// Only in YAML:
	sign  int  // after the colon or dash that leads to the value, or 0
	block bool // the value is a table or list in lines, or is left out
}

func (s *span) add(item *span) {
	item.parent = s
	s.items = append(s.items, item)
}

// descend returns the deepest span on the path, and how many steps lead to it.
func (s *span) descend(at Path) (*span, int) {
	for _, item := range slices.Backward(s.items) { // of repeated keys, the last counts
		if at.startsWith(item.key) {
			deepest, steps := item.descend(at[len(item.key):])
			return deepest, len(item.key) + steps
		}
	}
	return s, 0
}

func (s *span) find(at Path) *span {
	if found, steps := s.descend(at); steps == len(at) {
		return found
	}
	return nil
}

// inside returns the text between the brackets.
func (s *span) inside(text string) (string, bool) {
	if s.block || s.value == s.end || !strings.ContainsRune("[{", rune(text[s.value])) {
		return "", false
	}
	return text[s.value+1 : s.end-1], true
}

// appendItem adds an item before the closing bracket, laid out like its
// neighbor. With spread, a first item gets a line of its own; pad is the white
// space that the bracket then needed.
func (s *span) appendItem(text string, spread bool, render func(layout) string) (edited, pad string) {
	from, lastEnd, suffix, gap := s.value+1, 0, "", ""
	look := layoutAt(text, s.start, spread)
	outer := look.indent
	look.indent += look.unit
	if len(s.items) > 0 {
		last := s.items[len(s.items)-1]
		if from = max(last.end, last.comma+1); last.comma > 0 {
			suffix = ","
		} else {
			lastEnd = last.end
		}
		look, gap = layoutAt(text, last.start, strings.Contains(text[s.value:last.start], "\n")), " "
	}

	tail := text[from : s.end-1]
	at := from + len(strings.TrimRight(tail, blanks))
	rest, _, broken := strings.Cut(text[at:s.end-1], "\n")
	if look.spread || broken && at > from { // a comment runs to the end of its line
		gap = look.eol + look.indent
		if broken {
			at += len(strings.TrimRight(rest, "\r"))
		} else if len(s.items) == 0 {
			pad = look.eol + outer
		}
	}
	edited = splice(text, at, at, gap+render(look)+suffix+pad)
	if lastEnd > 0 {
		edited = splice(edited, lastEnd, lastEnd, ",")
	}
	return edited, pad
}

// cutItem undoes appendItem, wherever the item stands by now.
func (s *span) cutItem(text string, tight bool) string {
	from := len(strings.TrimRight(text[:s.start], " \t"))
	if tight {
		from = len(trimLineEnd(text[:from]))
	}
	if s.comma > 0 {
		return splice(splice(text, s.comma, s.comma+1, ""), from, s.end, "")
	}
	text = splice(text, from, s.end, "")
	if i := slices.Index(s.parent.items, s); i > 0 {
		comma := s.parent.items[i-1].comma
		text = splice(text, comma, comma+1, "")
	}
	return text
}

// dismantleBrackets is Syntax.Dismantle for a scaffold in brackets, which s may be nil for.
func (s *span) dismantleBrackets(text, pad string) (string, bool) {
	if s == nil {
		return text, false
	}
	inside, ok := s.inside(text)
	switch {
	case !ok || len(s.items) > 0:
		return text, ok
	case pad != "":
		at := s.value + 1 + len(strings.TrimRight(inside, blanks))
		return text[:at] + strings.TrimPrefix(text[at:], pad), false
	case strings.Trim(inside, blanks) != "":
		return text, true // someone's comment
	case s.parent == nil:
		return text[:s.start] + trimLineEnd(text[s.end:]), false
	}
	return s.cutItem(text, true), false
}

// layout is how a file spaces its text.
type layout struct {
	spread bool // over several lines
	eol    string
	indent string // of the current line
	unit   string // of one level
}

func layoutAt(text string, offset int, spread bool) layout {
	look := layout{spread: spread, eol: lineEnd(text), indent: indentOf(text[lineStart(text, offset):])}
	for line := range strings.Lines(text) {
		if look.unit = indentOf(line); look.unit != "" && strings.IndexFunc(line, startsKey) == len(look.unit) {
			return look
		}
	}
	look.unit = cmp.Or(look.unit, "  ")
	return look
}

func startsKey(c rune) bool { return c == '"' || c == '\'' || unicode.IsLetter(c) }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the line ending that text uses.
func lineEnd(text string) string {
	if first, _, ok := strings.Cut(text, "\n"); ok && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

func trimLineEnd(text string) string {
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(line, "\r")
	}
	return text
}

func splice(text string, from, to int, with string) string { return text[:from] + with + text[to:] }

package syntax

import (
	"strings"

	"github.com/goccy/go-yaml"
)

// yamlScanner finds where the values of a valid file lie, which the parser does not tell.
// What it does not know, such as a key that is itself a list, it passes over.
type yamlScanner string

func scanYAML(text string) *span {
	y, root := yamlScanner(text), &span{}
	at := skipBlanks(text, 0)
	for y.is(at, "%") {
		at = skipBlanks(text, endOfLine(text, at))
	}
	if y.word(at, "---") {
		at += len("---")
	}
	y.node(root, at, -1)
	return root
}

func column(text string, at int) int { return at - lineStart(text, at) }

// is says whether the byte at an offset is among those given.
func (y yamlScanner) is(at int, among string) bool {
	return at < len(y) && strings.IndexByte(among, y[at]) >= 0
}

// word says whether a sign stands alone at an offset.
func (y yamlScanner) word(at int, sign string) bool {
	return strings.HasPrefix(string(y[at:]), sign) && (at+len(sign) == len(y) || y.is(at+len(sign), blanks))
}

func (y yamlScanner) ended(at int) bool {
	return at == len(y) || (y.word(at, "---") || y.word(at, "...")) && column(string(y), at) == 0
}

// property returns the end of the anchor or tag at an offset.
func (y yamlScanner) property(at int) int {
	for at < len(y) && !y.is(at, blanks+",]}") {
		at++
	}
	return at
}

// node reads the value that follows from, in a table or list that is indented by outer.
func (y yamlScanner) node(s *span, from, outer int) {
	text := string(y)
	s.value, s.end, s.block = from, from, true
	at := skipBlanks(text, from)
	for {
		indent := column(text, at)
		if s.sign > 0 && y[s.sign-1] == ':' && y.word(at, "-") {
			indent++ // a list need not be indented below its key
		}
		if y.ended(at) || indent <= outer {
			return
		}
		if !y.is(at, "&!") {
			break
		}
		s.end = y.property(at)
		at = skipBlanks(text, s.end)
	}
	s.value = at
	if _, sign := y.key(at); sign > 0 || y.word(at, "-") || y.word(at, "?") {
		y.block(s)
		return
	}
	if s.block = false; y.is(at, `[{"'`) {
		y.flow(s, at)
	} else {
		s.end = y.scalar(at, outer)
	}
}

// block reads the items of a table or list that is written in lines.
func (y yamlScanner) block(s *span) {
	text := string(y)
	indent, list := column(text, s.value), y.word(s.value, "-")
	for at := s.value; !y.ended(at) && column(text, at) == indent && y.word(at, "-") == list; {
		item := &span{key: Path{len(s.items)}, start: at, sign: at + 1}
		if !list {
			item.key[0], item.sign = y.key(at)
		}
		y.node(item, max(item.sign, at+1), indent)
		s.add(item)
		s.end, at = item.end, skipBlanks(text, item.end)
	}
}

// key returns the key of a line and the offset after its colon, or 0 if there is none.
func (y yamlScanner) key(at int) (name any, sign int) {
	if y.is(at, "[{|>") || y.word(at, "?") || y.word(at, ":") {
		return nil, 0
	}
	end := y.token(at, "\n")
	colon := len(y) - len(strings.TrimLeft(string(y[end:]), " \t"))
	if !y.word(colon, ":") {
		return nil, 0
	}
	return y.name(at, end), colon + 1
}

func (y yamlScanner) name(from, to int) string {
	name := string(y[from:to])
	if y.is(from, `"'`) {
		_ = yaml.Unmarshal([]byte(name), &name) // with its quotes it matches no key, and is passed over
	}
	return name
}

// token returns the end of a quoted text, or of a plain one that ends at any of stops at the latest.
func (y yamlScanner) token(from int, stops string) int {
	at := from
	if y.is(from, `"'`) {
		for at++; at < len(y); at++ {
			if y[from] == '"' && y[at] == '\\' || y[from] == '\'' && strings.HasPrefix(string(y[at:]), "''") {
				at++
			} else if y[at] == y[from] {
				break
			}
		}
		return min(at+1, len(y))
	}
	for at < len(y) && !y.is(at, stops) && !y.word(at, ":") && (!y.is(at, blanks) || !y.is(at+1, "#")) {
		at++
	}
	return from + len(strings.TrimRight(string(y[from:at]), blanks))
}

// scalar returns the end of a text without quotes, which goes on in all lines indented by more than outer.
func (y yamlScanner) scalar(from, outer int) int {
	text, literal, end := string(y), y.is(from, "|>"), y.token(from, "\n")
	keeps := literal && strings.Contains(text[from:end], "+") // its last empty lines too
	at := endOfLine(text, end)
	for line := range strings.Lines(strings.TrimPrefix(strings.TrimPrefix(text[at:], "\r"), "\n")) {
		start := at + strings.IndexByte(text[at:], '\n') + 1
		at = start + len(trimLineEnd(line))
		content := start + len(indentOf(line))
		switch {
		case content >= at && !keeps:
		case content < at && (content-start <= outer || !literal && y.is(content, "#")):
			return end
		case literal:
			end = at
		default:
			end = max(end, y.token(content, "\n"))
		}
	}
	return end
}

// flow reads a value in brackets or quotes, or a plain one between brackets.
func (y yamlScanner) flow(s *span, at int) {
	text := string(y)
	for y.is(at, "&!") {
		at = skipBlanks(text, y.property(at))
	}
	if s.value = at; !y.is(at, "[{") {
		s.end = y.token(at, ",[]{}")
		return
	}
	for at = skipBlanks(text, at+1); at < len(y) && !y.is(at, "]}"); {
		item := &span{key: Path{len(s.items)}, start: at}
		y.flow(item, at)
		if next := skipBlanks(text, item.end); y.is(next, ":") {
			if y.is(s.value, "{") {
				item.key, item.sign = Path{y.name(item.value, item.end)}, next+1
			}
			y.flow(item, skipBlanks(text, next+1))
		}
		if at = skipBlanks(text, item.end); y.is(at, ",") {
			item.comma = at
		}
		if s.add(item); item.comma > 0 || at == item.start {
			at = skipBlanks(text, at+1)
		}
	}
	s.end = min(at+1, len(y))
}

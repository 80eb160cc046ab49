package syntax

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// json5Reader reads values and where they lie. It stops at the first fault.
type json5Reader struct {
	text   string
	at     int
	failed bool
	number *regexp.Regexp
}

func newJSON5Reader(text string) *json5Reader {
	return &json5Reader{
		text:   text,
		number: regexp.MustCompile(`^[+-]?(Infinity|NaN|0[xX][[:xdigit:]]+|((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][+-]?\d+)?)`),
	}
}

// peek passes white space and comments, and returns the next byte: 0 at the end, or after a fault.
func (r *json5Reader) peek() byte {
	for !r.failed {
		rest := strings.TrimLeftFunc(r.text[r.at:], func(c rune) bool {
			return unicode.IsSpace(c) && c != '\u0085' || c == '\ufeff'
		})
		r.at = len(r.text) - len(rest)
		switch {
		case rest == "":
			return 0
		case strings.HasPrefix(rest, "//"):
			if n := strings.IndexAny(rest, "\r\n\u2028\u2029"); n >= 0 {
				rest = rest[:n]
			}
			r.at += len(rest)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if r.failed = !closed; closed {
				r.at += len(comment) + len("/**/")
			}
		default:
			return rest[0]
		}
	}
	return 0
}

func (r *json5Reader) take(c byte) bool {
	found := r.peek() == c
	if found {
		r.at++
	}
	return found
}

func (r *json5Reader) need(ok bool) { r.failed = r.failed || !ok }

// name reads what JavaScript takes for an identifier, with its escapes left in.
func (r *json5Reader) name() string {
	start := r.at
	for r.at < len(r.text) {
		c, size := utf8.DecodeRuneInString(r.text[r.at:])
		letter := c == '$' || c == '_' || unicode.In(c, unicode.L, unicode.Nl) || strings.HasPrefix(r.text[r.at:], `\u`)
		follows := c == '\u200c' || c == '\u200d' || unicode.In(c, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc)
		if !letter && (!follows || r.at == start) {
			break
		}
		r.at += size
	}
	return r.text[start:r.at]
}

func (r *json5Reader) value() (s *span, value any) {
	first := r.peek()
	s = &span{start: r.at, value: r.at}
	switch first {
	case '{':
		table := map[string]any{}
		r.items(s, '}', func() *span {
			start := r.at
			key := r.key()
			r.need(r.take(':'))
			item, value := r.value()
			item.key, item.start, table[key] = Path{key}, start, value
			return item
		})
		value = table
	case '[':
		list := []any{}
		r.items(s, ']', func() *span {
			item, value := r.value()
			item.key, list = Path{len(list)}, append(list, value)
			return item
		})
		value = list
	case '"', '\'':
		value = r.quoted()
	default:
		value = r.literal()
	}
	s.end = r.at
	return s, value
}

func (r *json5Reader) items(s *span, closing byte, read func() *span) {
	for r.at++; !r.failed && !r.take(closing); {
		item := read()
		if s.add(item); r.take(',') {
			item.comma = r.at - 1
		} else {
			r.need(r.peek() == closing)
		}
	}
}

func (r *json5Reader) key() string {
	if c := r.peek(); c == '"' || c == '\'' {
		return r.quoted()
	}
	name := r.name()
	r.need(name != "")
	return r.unescape(name)
}

func (r *json5Reader) literal() any {
	if number := r.number.FindString(r.text[r.at:]); number != "" {
		r.at += len(number)
		if strings.ContainsAny(number, "xX") {
			number += "p0" // as Go writes a hexadecimal float
		}
		value, _ := strconv.ParseFloat(number, 64) // one that is out of range is infinite, as in JavaScript
		return value
	}
	value, known := map[string]any{"true": true, "false": false, "null": nil}[r.name()]
	r.need(known)
	return value
}

func (r *json5Reader) quoted() string {
	quote, start := r.text[r.at], r.at+1
	for at := start; at < len(r.text) && r.text[at] != '\n' && r.text[at] != '\r'; at++ {
		switch {
		case r.text[at] == quote:
			r.at = at + 1
			return r.unescape(r.text[start:at])
		case strings.HasPrefix(r.text[at:], "\\\r\n"):
			at += 2
		case r.text[at] == '\\':
			at++
		}
	}
	r.failed = true
	return ""
}

func (r *json5Reader) unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var units []uint16 // so that two escapes can make one character
	for text != "" {
		plain, rest, _ := strings.Cut(text, `\`)
		meant, size, err := json5Escape(rest)
		r.need(err == nil)
		units, text = append(append(units, utf16.Encode([]rune(plain))...), meant...), rest[size:]
	}
	return string(utf16.Decode(units))
}

// json5Escape reads what follows a backslash.
func json5Escape(text string) (meant []uint16, size int, err error) {
	c, size := utf8.DecodeRuneInString(text)
	switch {
	case strings.HasPrefix(text, "\r\n"):
		return nil, 2, nil
	case text == "" || strings.ContainsRune("\r\n\u2028\u2029", c):
		return nil, size, nil
	case c == 'x' || c == 'u':
		size = map[rune]int{'x': 3, 'u': 5}[c]
		if len(text) < size {
			return nil, 0, errors.New("the escape is cut off")
		}
		unit, err := strconv.ParseUint(text[1:size], 16, 16)
		return []uint16{uint16(unit)}, size, err
	case '1' <= c && c <= '9':
		return nil, 0, errors.New("octal escapes are not JSON5")
	}
	if i := strings.IndexRune("bfnrtv0", c); i >= 0 {
		c = rune("\b\f\n\r\t\v\x00"[i])
	}
	return utf16.AppendRune(nil, c), size, nil
}

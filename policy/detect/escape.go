package detect

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxEscapeDepth is how many layers of escapes are undone, as for JSON in a string of JSON in a string.
const maxEscapeDepth = 4

const terminalEscape = 0x1b

// find searches a text as it stands, and then its lines that have escapes with one layer of those undone.
func (f *finder) find(text string, depth int) []Finding {
	found := slices.Concat(f.search(text, len(text)), f.personal(text), f.custom(text))
	for _, mark := range []byte{'\\', terminalEscape} {
		for at := 0; depth > 0 && !f.exhausted(); {
			next := strings.IndexByte(text[at:], mark)
			if next < 0 {
				break
			}
			start := at + strings.LastIndexByte(text[at:at+next], '\n') + 1
			line, _, _ := strings.Cut(text[start:], "\n")
			at = start + len(line)
			if mark == terminalEscape && strings.Contains(line, `\`) {
				continue // done already
			}
			f.effort += len(line) * readByteCost
			if plain := unescape(line); len(plain) < len(line) {
				found = append(found, locate(f.find(plain, depth-1), line, start)...)
			}
		}
	}
	return merge(found)
}

// escapeAt reads the JSON escape or terminal colour at the start of a text. It returns the character that this
// stands for (-1 for none) and its width, which is 0 if there is no escape.
func escapeAt(text string) (r rune, width int) {
	next := byteAt(text, 1)
	switch {
	case text[0] == terminalEscape && next == '[':
		end := skip(text, 2, maxGap, func(c byte) bool { return isDigit(c) || c == ';' })
		if isLetter(byteAt(text, end)) {
			return -1, end + 1
		}
	case text[0] != '\\':
	case next == 'u' && len(text) >= 6:
		// Half of a surrogate pair becomes U+FFFD, which is as good for finding secrets as the character itself.
		if code, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return rune(code), 6
		}
	default:
		if i := strings.IndexByte(`"\/bfnrt`, next); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	return 0, 0
}

func unescape(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	done := 0
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' && text[i] != terminalEscape {
			continue
		}
		if r, width := escapeAt(text[i:]); width > 0 {
			plain.WriteString(text[done:i])
			if r >= 0 {
				plain.WriteRune(r)
			}
			done = i + width
			i = done - 1
		}
	}
	plain.WriteString(text[done:])
	return plain.String()
}

// locate moves findings in unescape(source) to where they are in the source, which starts at base.
func locate(found []Finding, source string, base int) []Finding {
	at, plain := 0, 0
	advance := func(to int) int {
		for plain < to {
			r, width := escapeAt(source[at:])
			switch {
			case width == 0:
				at, plain = at+1, plain+1
			case r < 0:
				at += width
			default:
				var encoded [utf8.UTFMax]byte
				at, plain = at+width, plain+utf8.EncodeRune(encoded[:], r)
			}
		}
		return base + at
	}
	for i, f := range found {
		advance(f.Start)
		for r, width := escapeAt(source[at:]); r < 0; r, width = escapeAt(source[at:]) {
			at += width // a colour before it is no part of it
		}
		found[i].Start = base + at
		found[i].End = advance(f.End)
	}
	return found
}

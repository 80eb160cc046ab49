package detect

import "strings"

// The kinds of personal data.
const (
	kindEmail      = "email"
	kindPhone      = "phone"
	kindCard       = "card"
	kindIBAN       = "iban"
	kindNationalID = "national-id"
)

// personal finds the personal data that its shape and checksum give away. What needs
// a word beside it is found from that word (labels.go).
func (f *finder) personal(text string) []Finding {
	sc := scan{finder: f, text: text}
	emails(&sc, "@")
	emails(&sc, "%40")
	for at := nextDigit(text, 0); at < len(text); at = nextDigit(text, at) {
		start := skipBack(text, at, maxLetters+1, isLetter)
		end := at + 1
		for end < len(text) && isAlnum(text[end]) {
			end++
		}
		at = max(end, sc.unlabelled(start, end))
	}
	return sc.found
}

// maxLetters is the most letters that come before the first digit of an id.
const maxLetters = 6

func nextDigit(text string, at int) int {
	for at < len(text) && !isDigit(text[at]) {
		at++
	}
	return at
}

// unlabelled tries what may start with a word that has a digit, and returns the end of what it found, or 0.
func (sc *scan) unlabelled(start, end int) int {
	text := sc.text
	// Most numbers in code are short and stand alone.
	if end-start < 9 && !oneOf(byteAt(text, end), " -.)(\xc2\xe2") || !startsValue(text, start) {
		return 0
	}
	if isDigit(text[start]) {
		if from, to := phone(text, start); to > 0 {
			return sc.addPersonal(kindPhone, from, to)
		}
		if to := card(text, start); to > 0 && (to > end || !amongNumbers(text, start, to)) {
			return sc.addPersonal(kindCard, start, to)
		}
	} else if to := iban(text, start); to > 0 && isUpper(text[start]) {
		return sc.addPersonal(kindIBAN, start, to)
	}
	for _, id := range sc.plainIDs[min(end-start, len(sc.plainIDs)-1)] {
		if to := id.read(text, start); to > 0 {
			return sc.addPersonal(kindNationalID, start, to)
		}
	}
	// The national insurance number alone may start with a word of letters.
	if from := start - len("AB "); end-start == 2 && isUpper(byteAt(text, from)) && startsValue(text, from) {
		if to := spacedInsurance.read(text, from); to > 0 {
			return sc.addPersonal(kindNationalID, from, to)
		}
	}
	return 0
}

func (sc *scan) addPersonal(kind string, start, end int) int {
	sc.found = append(sc.found, Finding{Kind: kind, Class: Personal, Start: start, End: end})
	return end
}

// startsValue is false inside a word, a fraction, a version, a date or a UUID.
func startsValue(text string, at int) bool {
	before := byteAt(text, at-1)
	return !isWord(before) && (before != '.' && before != '-' || !isHex(byteAt(text, at-2)))
}

// endsValue is startsValue for the other end.
func endsValue(text string, end int) bool {
	next, after := byteAt(text, end), byteAt(text, end+1)
	return !isWord(next) && (next != '.' || !isDigit(after)) && (next != '-' || !isAlnum(after))
}

// gapAt returns the separator between two groups of a number, and its width, which is 0 if there is none.
// Text from a web page has spaces and hyphens that do not break.
func gapAt(text string, at int) (gap byte, width int) {
	switch c := byteAt(text, at); {
	case c == ' ' || c == '-' || c == '.':
		return c, 1
	case c != 0xc2 && c != 0xe2:
	case strings.HasPrefix(text[at:], "\u00a0"):
		return ' ', len("\u00a0")
	case strings.HasPrefix(text[at:], "\u202f"):
		return ' ', len("\u202f")
	case strings.HasPrefix(text[at:], "\u2011"):
		return '-', len("\u2011")
	}
	return 0, 0
}

// mask is how a number is written: # is a digit, A a capital, X either, and anything else a separator.
type mask string

// read returns the end of the value that fits the mask at an offset, or 0.
func (m mask) read(text string, at int) int {
	for i := range len(m) {
		c, width := byteAt(text, at), 1
		var fits bool
		switch m[i] {
		case '#':
			fits = isDigit(c)
		case 'A':
			fits = isUpper(c)
		case 'X':
			fits = isDigit(c) || isUpper(c)
		default:
			c, width = gapAt(text, at)
			fits = c == m[i]
		}
		if at += width; !fits {
			return 0
		}
	}
	if !endsValue(text, at) {
		return 0
	}
	return at
}

// compact returns the letters and digits of a value.
func compact(value string) string {
	return strings.Map(func(r rune) rune {
		if r < 128 && isAlnum(byte(r)) {
			return r
		}
		return -1
	}, value)
}

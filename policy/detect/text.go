package detect

import "strings"

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' }
func isName(c byte) bool   { return isWord(c) || c == '-' || c == '.' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isHex(c byte) bool    { return isDigit(c) || c|0x20-'a' < 6 }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

// isBare holds for the bytes of a value without quotes.
func isBare(c byte) bool { return c > ' ' && !isQuote(c) && c != '\\' }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// byteAt reads a line break beyond either end of the text.
func byteAt(text string, i int) byte {
	if uint(i) >= uint(len(text)) {
		return '\n'
	}
	return text[i]
}

// skip returns the end of the run of fitting bytes that starts at an offset, or of its first most bytes.
func skip(text string, at, most int, fits func(byte) bool) int {
	for limit := min(len(text), at+most); at < limit && fits(text[at]); {
		at++
	}
	return at
}

// skipBack is skip toward the start of the text.
func skipBack(text string, at, most int, fits func(byte) bool) int {
	for limit := max(0, at-most); at > limit && fits(text[at-1]); {
		at--
	}
	return at
}

func all(text string, fits func(byte) bool) bool { return skip(text, 0, len(text), fits) == len(text) }

func some(text string, fits func(byte) bool) bool {
	return !all(text, func(c byte) bool { return !fits(c) })
}

// Rules look only so far around a lead, which keeps time linear when a text is nothing but leads.
const (
	maxName = 50
	maxGap  = 40
	maxLook = 256
)

func skipBlanks(text string, at int) int { return skip(text, at, maxGap, isBlank) }
func nameStart(text string, at int) int  { return skipBack(text, at, maxName, isName) }

func lineAround(text string, start, end int) string {
	inLine := func(c byte) bool { return c != '\n' }
	return text[skipBack(text, start, maxLook, inLine):skip(text, end-1, maxLook, inLine)]
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// afterAny returns the end of the first of the words that stands at an offset, in any case, or -1.
func afterAny(text string, at int, words ...string) int {
	first := byteAt(text, at) | 0x20
	for _, word := range words {
		if word[0]|0x20 == first && hasPrefixFold(text[min(at, len(text)):], word) {
			return at + len(word)
		}
	}
	return -1
}

// closingQuote returns where the string that opens at an offset closes on the same line, or -1.
func closingQuote(text string, open int) int {
	for i := open + 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case text[open]:
			return i
		case '\\':
			if byteAt(text, i+1) == '\\' || byteAt(text, i+1) == text[open] && byteAt(text, open-1) != '\\' {
				i++
			}
		}
	}
	return -1
}

// valueAt returns the range of the quoted or bare value at an offset. Of a bare one it reads at most maxLook bytes.
func valueAt(text string, at int) (start, end int, quoted bool) {
	if isQuote(byteAt(text, at)) {
		if end = closingQuote(text, at); end >= 0 {
			return at + 1, end, true
		}
		at++ // the text was cut off
	}
	at = min(at, len(text))
	return at, skip(text, at, maxLook, isBare), false
}

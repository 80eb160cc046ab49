// Package fulltext turns text into the terms of a full-text index, and ranks what the index finds.
//
// The database never sees a word. A term is a keyed hash of a word's stem and of the
// namespace that it is in, so a copy of the database does not give sealed memories away,
// a query can never be read as syntax, both databases split text alike, and a search
// never touches another team's part of the index.
//
// A database ranks by scoring every match, which for a common word is most rows. So
// the index is asked only for a bounded number of candidates (gather.go), and those
// are scored here (rank.go).
package fulltext

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

const (
	// MaxQueryWords is how many different words of a query count.
	MaxQueryWords = 32
	// maxStemmed is the length, in bytes, past which a word is no English one.
	maxStemmed = 32
)

// Words returns the stems by which a text is found: of its words, and of the parts of its names.
func Words(text string) []string {
	words := append(split(text), split(nameParts(text))...)
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}

// Query returns the different words to search for. Those such as "the" count only if there is no other.
func Query(text string) (words []string) {
	all := split(text)
	if telling := slices.DeleteFunc(slices.Clone(all), english.IsStopWord); len(telling) > 0 {
		all = telling
	}
	// A pair of characters tells more than one, so a long query loses the single ones first.
	all = append(slices.DeleteFunc(slices.Clone(all), isCharacter),
		slices.DeleteFunc(all, func(word string) bool { return !isCharacter(word) })...)
	for _, word := range all {
		if word = stem(word); len(words) < MaxQueryWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// Mentions reports whether a text has a name's words, one after the other. It does
// not go by stems, by which Williams would be William.
func Mentions(text, name string) bool {
	return strings.Contains(" "+strings.Join(split(text), " ")+" ", " "+strings.Join(split(name), " ")+" ")
}

// nameParts returns, with spaces between them, the parts of such names as parseHTTPReply and python3.
func nameParts(text string) string {
	var parts []string
	outside := func(r rune) bool { return !unicode.In(r, unicode.Upper, unicode.Lower, unicode.Digit) }
	for name := range strings.FieldsFuncSeq(text, outside) {
		letters, start := []rune(strings.TrimRightFunc(name, unicode.IsDigit)), 0
		for i := 1; i < len(letters); i++ {
			beginsWord := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || beginsWord && i-start > 1) {
				parts, start = append(parts, string(letters[start:i])), i
			}
		}
		if last := string(letters[start:]); last != name {
			parts = append(parts, last)
		}
	}
	return strings.Join(parts, " ")
}

func stem(word string) string {
	if len(word) > maxStemmed || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	return english.Stem(word, true)
}

// split returns words. In a script without spaces, each character and each pair counts as one.
func split(text string) (words []string) {
	var word []byte
	var previous rune
	end := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), word[:0]
		}
	}
	for _, r := range fold(text) {
		switch {
		case unspaced(r):
			end()
			if previous != 0 {
				words = append(words, string([]rune{previous, r}))
			}
			words, previous = append(words, string(r)), r
			continue
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			if bytes.HasSuffix(word, []byte("+")) || bytes.HasSuffix(word, []byte("#")) { // C++17
				end()
			}
			word = utf8.AppendRune(word, r)
		case r == '+' && (string(word) == "c" || string(word) == "c+"), r == '#' && len(word) == 1: // C++, C#
			word = append(word, byte(r))
		default:
			end()
		}
		previous = 0
	}
	end()
	return words
}

// fold takes case and accents off.
func fold(text string) string {
	plain := strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(unicode.ToUpper(r)); {
		case r >= '\u0300' && r <= '\u036f', r >= '\u0591' && r <= '\u0670' && unicode.Is(unicode.Mn, r):
			return -1 // the latter are the vowel points of Hebrew and Arabic
		case r == 'ø': // Unicode does not take a stroke for an accent
			return 'o'
		case r == 'ł':
			return 'l'
		case r == 'đ':
			return 'd'
		}
		return r
	}, norm.NFKD.String(text))
	return norm.NFC.String(strings.ReplaceAll(plain, "ß", "ss"))
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer)
}

func isCharacter(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unspaced(r)
}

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
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"hash"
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
	termLength = 10
)

// Words returns the stems of a text's words, in order, without case or accents.
func Words(text string) []string {
	words := split(text)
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
	for _, word := range all {
		if word = stem(word); len(words) < MaxQueryWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// Mentions reports whether a text has all of some words, one after the other.
func Mentions(text string, words []string) bool {
	return strings.Contains(" "+strings.Join(Words(text), " ")+" ", " "+strings.Join(words, " ")+" ")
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

func fold(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' { // the accents
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(text)))
}

func unspaced(r rune) bool {
	return r >= utf8.RuneSelf &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// Hasher makes terms. It is for one goroutine.
type Hasher struct{ mac hash.Hash }

// NewHasher returns the Hasher for a key.
func NewHasher(key []byte) Hasher { return Hasher{hmac.New(sha256.New, key)} }

// Term returns the term for a word in a namespace: ten letters and digits.
func (h Hasher) Term(namespace, word string) string {
	h.mac.Reset()
	h.mac.Write([]byte(namespace + "\x00" + word))
	return strings.ToLower(base32.HexEncoding.EncodeToString(h.mac.Sum(nil)[:termLength])[:termLength])
}

// Terms returns what to index for a text. They are sorted, which hides the order of its words.
func (h Hasher) Terms(namespace, text string) string {
	terms := Words(text)
	for i, word := range terms {
		terms[i] = h.Term(namespace, word)
	}
	slices.Sort(terms)
	return strings.Join(terms, " ")
}

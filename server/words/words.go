// Package words is how encrypted conversations are searched.
//
// The index holds no word, only a short hash of each, keyed by a secret that is
// not in the database. The hashes of a search narrow the archive down to a few
// messages. Those are then decrypted and compared with the search itself, so a
// chance collision never shows, and phrases work though the index has no order.
//
// A copy of the database alone tells which stretches of conversation share a
// hash and how common each is, but not what it stands for.
package words

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
)

// hashLetters is the length of a hash. Seven letters hold 32 bits.
const hashLetters = 7

// Text returns all that can be found in some content.
func Text(content *event.Content) string {
	var text strings.Builder
	text.WriteString(content.Text)
	for _, document := range [][]byte{content.Input, content.Output} {
		// The texts and numbers alone, with their escapes undone. This goes from one to the next, so nesting costs nothing.
		const starts = `"0123456789`
		for rest := string(document); strings.ContainsAny(rest, starts); {
			rest = rest[strings.IndexAny(rest, starts):]
			value := gjson.Parse(rest)
			if rest = rest[len(value.Raw):]; !strings.HasPrefix(strings.TrimSpace(rest), ":") {
				text.WriteString("\n" + value.String())
			}
		}
	}
	return Uncoloured(text.String())
}

// Split returns the words of a text, folded. In a script that is written without spaces, each character is one.
func Split(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text, start := fold(text), 0
		for i, r := range text {
			if joins(r) {
				continue
			}
			if start < i && !yield(text[start:i]) {
				return
			}
			if start = i + utf8.RuneLen(r); alone(r) && !yield(text[i:start]) {
				return
			}
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

// joins reports whether r makes one word with its neighbours.
func joins(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)) && !alone(r)
}

func alone(r rune) bool {
	const thai = 0x0e00 // the first of these scripts
	return r >= thai && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// Hasher turns words into hashes. It is for one goroutine.
type Hasher struct {
	mac hash.Hash
	sum []byte
}

// NewHasher returns the Hasher of a secret.
func NewHasher(secret []byte) *Hasher { return &Hasher{mac: hmac.New(sha256.New, secret)} }

// Hash returns a hash in letters, which any database takes for one plain word.
func (h *Hasher) Hash(word string) string {
	h.mac.Reset()
	h.sum = append(h.sum[:0], word...)
	h.mac.Write(h.sum)
	h.sum = h.mac.Sum(h.sum[:0])
	var letters [hashLetters]byte
	for i, n := 0, binary.BigEndian.Uint64(h.sum); i < hashLetters; i, n = i+1, n/26 {
		letters[i] = 'a' + byte(n%26)
	}
	return string(letters[:])
}

package fulltext

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"hash"
	"slices"
	"strings"
)

const termLength = 10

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

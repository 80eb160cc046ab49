// Package vault encrypts what the server stores, so that a copy of the database
// alone reveals no conversation and cannot sign a policy.
//
// A Master lives in a file outside the database. It wraps small keys, which the
// database holds: one for each person, and the one that signs policy. A person's
// key opens a Box, which seals that person's content. Everything is AES-256-GCM,
// and is bound to a label, so that it does not open if moved to another row.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
)

const (
	keySize = 32
	// boxFormat is the first byte of everything that a Box seals.
	boxFormat = 1
)

// ErrSealed means that the key is wrong, or that the data or its label was changed.
var ErrSealed = errors.New("it cannot be decrypted with this key")

// NewKey returns a random key.
func NewKey() []byte {
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // it never fails
	return key
}

// Box seals data under one key.
type Box struct{ aead cipher.AEAD }

func newBox(key []byte) (Box, error) {
	if len(key) != keySize {
		return Box{}, errors.New("a key is not 32 bytes long")
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return Box{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return Box{aead}, err
}

// Seal encrypts plain and binds it to label.
func (b Box) Seal(plain []byte, label string) []byte {
	return b.aead.Seal([]byte{boxFormat}, nil, plain, []byte(label))
}

// Open undoes Seal.
func (b Box) Open(sealed []byte, label string) ([]byte, error) {
	if len(sealed) == 0 || sealed[0] != boxFormat {
		return nil, ErrSealed
	}
	plain, err := b.aead.Open(nil, nil, sealed[1:], []byte(label))
	if err != nil {
		return nil, ErrSealed
	}
	return plain, nil
}

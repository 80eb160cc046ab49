// Package password hashes and checks local passwords with argon2id.
//
// A hash is a PHC string, which names its own cost, so the cost can rise without
// touching stored hashes. Each hash takes 19 MiB, so only a few run at once and
// a flood of sign-ins cannot exhaust memory.
package password

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// The bounds of a password, in characters.
const (
	MinLength = 12
	MaxLength = 256
)

const (
	concurrency = 4
	costFormat  = "$argon2id$v=19$m=%d,t=%d,p=%d$"
	// maxKibibytes keeps a damaged hash from taking all of the server's memory.
	maxKibibytes = 1 << 20
)

type cost struct {
	kibibytes, passes uint32
	threads           uint8
}

func currentCost() cost { return cost{19 << 10, 2, 1} }

// Acceptable reports whether a password may be set.
func Acceptable(password string) bool {
	length := utf8.RuneCountInString(password)
	return MinLength <= length && length <= MaxLength
}

// Hasher bounds how many hashes run at once.
type Hasher struct{ slots chan struct{} }

// NewHasher returns a Hasher.
func NewHasher() *Hasher { return &Hasher{make(chan struct{}, concurrency)} }

// Hash returns the form in which a password is stored.
func (h *Hasher) Hash(ctx context.Context, password string) (string, error) {
	return h.derive(ctx, password, []byte(rand.Text()), currentCost())
}

// Matches reports whether password has the given hash. An empty hash, as of an
// unknown person, matches nothing, and takes as long to say so.
func (h *Hasher) Matches(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := h.Hash(ctx, password)
		return false, err
	}
	var c cost
	var rest string
	if _, err := fmt.Sscanf(hash, costFormat+"%s", &c.kibibytes, &c.passes, &c.threads, &rest); err != nil {
		return false, fmt.Errorf("reading a stored password hash: %w", err)
	}
	if c.passes == 0 || c.threads == 0 || c.kibibytes > maxKibibytes {
		return false, errors.New("a stored password hash has an impossible cost; have the person set a new password")
	}
	encodedSalt, _, _ := strings.Cut(rest, "$")
	salt, err := base64.RawStdEncoding.DecodeString(encodedSalt)
	if err != nil {
		return false, fmt.Errorf("reading a stored password's salt: %w", err)
	}
	derived, err := h.derive(ctx, password, salt, c)
	return subtle.ConstantTimeCompare([]byte(derived), []byte(hash)) == 1, err
}

func (h *Hasher) derive(ctx context.Context, password string, salt []byte, c cost) (string, error) {
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	// Keyboards differ in how they compose the same accented letter.
	key := argon2.IDKey(norm.NFKC.Bytes([]byte(password)), salt, c.passes, c.kibibytes, c.threads, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(costFormat+"%s$%s", c.kibibytes, c.passes, c.threads, encode(salt), encode(key)), nil
}

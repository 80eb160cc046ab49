package console

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"time"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// The most wrong guesses in a store.GuessWindow. An address may be a whole
// office, so its limits are high, and the tight one is for a person at an address.
const (
	MaxWrongCodes             = 500 // from one address
	MaxWrongCodesByPerson     = 20  // who is signed in, and so does not count against their address
	MaxWrongPasswords         = 10  // for one person, from one address or from a browser that they have used
	MaxWrongPasswordsByPerson = 50
	MaxWrongPasswordsBySource = 500
)

// A browser in which a person has given their password has an allowance of its own
// for them, so that nobody else's guesses can shut them out of it.
const (
	knownCookie   = "known"
	knownLifetime = 365 * 24 * time.Hour
)

// authenticate checks a form's email and password. It answers alike for a wrong password and an unknown person.
// The store takes the hash that it returns, to see that the password has not been changed meanwhile.
func (c *console) authenticate(w http.ResponseWriter, r *http.Request) (email, hash string, err error) {
	email = store.Fold(r.PostForm.Get("email"))
	if c.Provider != nil {
		return email, "", noPasswords()
	}
	hash, err = c.Store.PasswordHash(r.Context(), email)
	if err != nil {
		return email, "", err
	}
	from := "passwords from " + c.Address(r)
	limits := []store.Limit{
		{Name: from, Failures: MaxWrongPasswordsBySource},
		{Name: from + " for " + email, Failures: MaxWrongPasswords},
		{Name: "passwords for " + email, Failures: MaxWrongPasswordsByPerson},
	}
	if hash != "" && hmac.Equal([]byte(c.Cookie(r, knownCookie)), []byte(mark(hash))) {
		limits = []store.Limit{{Name: "passwords in the browser of " + email, Failures: MaxWrongPasswords}}
	}
	err = c.Guess(r.Context(), limits, func() error { return c.match(r.Context(), r.PostForm.Get("password"), hash) })
	if err == nil {
		c.SetCookie(w, knownCookie, mark(hash), knownLifetime)
	}
	return email, hash, err
}

func (c *console) match(ctx context.Context, password, hash string) error {
	if right, err := c.hasher.Matches(ctx, password, hash); right || err != nil {
		return err
	}
	return admin.Refuse(admin.Unauthorized,
		"the email or password is wrong; if you have no password, ask an administrator for an invitation")
}

// mark tells nothing of the password, since the hash's salt is random and stays on the server.
func mark(hash string) string {
	sum := sha256.Sum256([]byte("known " + hash))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func noPasswords() error {
	return admin.Refuse(admin.Forbidden, "this server has no passwords; sign in with your organization's account")
}

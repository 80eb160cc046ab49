package admin

import (
	"crypto/sha256"
	"encoding/base64"
	"time"
)

const (
	// LoginPath is the page on which a person lets halofyctl act as them. Its
	// parameter "challenge" is the Challenge of a secret that halofyctl made and
	// keeps. Approval makes that secret a bearer token, so none is ever sent to it.
	LoginPath = "/signin/halofyctl"
	// LoginPrefix starts that secret.
	LoginPrefix = "halofy_login_"
	// LoginWait is how long halofyctl waits for that.
	LoginWait = 10 * time.Minute
)

// Challenge returns what stands for a secret in the link to LoginPath.
func Challenge(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// LoginCode returns the code that the terminal shows and the person types, so
// that a click on someone else's link approves nothing.
func LoginCode(challenge string) string {
	const letters = "BCDFGHJKLMNPQRSTVWXZ" // no vowels, so that it spells no word
	sum := sha256.Sum256([]byte(challenge))
	code := sum[:9]
	for i, b := range code {
		code[i] = letters[int(b)%len(letters)]
	}
	code[4] = '-'
	return string(code)
}

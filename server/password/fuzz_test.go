package password_test

import (
	"regexp"
	"testing"

	"halofy-agent/server/password"
)

// A stored hash matches only the password that it was made of, and a damaged one is an error at worst.
func FuzzMatches(f *testing.F) {
	for _, cost := range []string{"m=8,t=1,p=1", "m=8,t=0,p=1", "m=8,t=1,p=0", "m=8"} {
		f.Add("$argon2id$v=19$" + cost + "$c2FsdHNhbHQ$AAAA")
	}
	costly := regexp.MustCompile(`[mt]=\D*\d[\d_]{2}`)
	f.Fuzz(func(t *testing.T, hash string) {
		if hash == "" || costly.MatchString(hash) {
			return
		}
		if matches, _ := password.NewHasher().Matches(t.Context(), "a guess", hash); matches {
			t.Fatal("it matches")
		}
	})
}

package httpsig_test

import (
	"crypto/ed25519"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
)

// However its headers are rewritten, a signature proves only the request and the key that it was made for.
func FuzzVerify(f *testing.F) {
	at, private := time.Unix(1_800_000_000, 0), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	genuine := httptest.NewRequest(http.MethodPost, "/v1/events?a=b", nil)
	if err := httpsig.Sign(genuine, []byte("{}"), private, at); err != nil {
		f.Fatal(err)
	}
	names := []string{"Signature-Input", "Signature", "Content-Digest"}
	// An @ stands for the genuine header, whose nonce is new in each run.
	f.Add("@", "@", "@", "/v1/events", "{}")
	f.Add(`proxy=("@x";a=?1 1.5);created=@1, @`, "@, proxy=:AAAA:", "sha-512=:AA==:, @", "/v1/events", "{}")
	f.Add(`@;expires=-1;tag=%"a%c3%a9"`, "@", "@", "/v1/event", "{ }")
	f.Fuzz(func(t *testing.T, inputs, signature, digest, route, content string) {
		r := genuine.Clone(t.Context())
		r.URL.Path = route
		for i, text := range []string{inputs, signature, digest} {
			before, rest, found := strings.Cut(" "+text, " @")
			if found {
				text = before + genuine.Header.Get(names[i]) + rest
			}
			r.Header.Set(names[i], text)
		}
		proof, err := httpsig.Verify(r, []byte(content), at)
		same := route == genuine.URL.Path && content == "{}"
		untouched := same && inputs == "@" && signature == "@" && digest == "@"
		if _, worded := errors.AsType[*protocol.Problem](err); err != nil && (!worded || untouched) {
			t.Fatalf("it is refused with %v", err)
		} else if err == nil && (!same || proof.Key != protocol.KeyOf(private)) {
			t.Fatalf("it proves %+v", proof)
		}
	})
}

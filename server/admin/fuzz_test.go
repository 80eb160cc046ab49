package admin_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// An amount that is taken is exactly the number that was written.
func FuzzAmounts(f *testing.F) {
	for _, seed := range []string{
		"250", " $1,000.50", "1.000", "1,50", "0.000001", "2.5M", "9223372036854.775808", "1e3",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		digits := strings.NewReplacer("$", "", ",", "").Replace(strings.ToLower(strings.TrimSpace(text)))
		agrees := func(parse func(string) (int64, error), number string) {
			if got, err := parse(text); err == nil {
				if want, ok := new(big.Rat).SetString(number); !ok || got < 0 || want.Cmp(big.NewRat(got, 1)) != 0 {
					t.Fatalf("it gives %d, not %s", got, number)
				}
			}
		}
		agrees(admin.ParseDollars, digits+"e6")
		agrees(admin.ParseRate, digits+"e6")
		agrees(admin.ParseTokens, strings.NewReplacer("k", "e3", "m", "e6", "b", "e9").Replace(digits))
	})
}

// A certificate that verifies says what was signed.
func FuzzVerifyCertificate(f *testing.F) {
	const statement = `{"version":1,"person":"per_a"}`
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	signature := base64.StdEncoding.EncodeToString(ed25519.Sign(key, []byte("halofy erasure certificate\n"+statement)))
	genuine := `{"statement": ` + statement + `, "signature": "` + signature + `"}`
	signed, err := admin.VerifyCertificate([]byte(genuine), protocol.KeyOf(key))
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte("\ufeff" + genuine + "\r\n"))
	f.Add([]byte(`{"Statement": {"version":1,"person":"per_b"}, ` + genuine[1:]))
	f.Fuzz(func(t *testing.T, file []byte) {
		if e, err := admin.VerifyCertificate(file, protocol.KeyOf(key)); err == nil && !reflect.DeepEqual(e, signed) {
			t.Fatalf("it vouches for %+v", e)
		}
	})
}

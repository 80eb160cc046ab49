package hosts_test

import (
	"encoding/json"
	"strings"
	"testing"

	"halofy-agent/hosts"
)

// Within its depth, the quick check agrees with the standard library.
func FuzzWellFormed(f *testing.F) {
	for _, seed := range []string{` {"a":[1.5e-3,"\u00e9\\",null]} `, `{"a":01}`, "\"\t\"", `[] []`, `"\ud800"`} {
		f.Add(seed, uint16(0))
	}
	f.Add(`"[[\"[["`, uint16(hosts.MaxDepth))
	f.Add(`{}`, uint16(hosts.MaxDepth))
	f.Fuzz(func(t *testing.T, text string, nesting uint16) {
		nesting %= 2 * hosts.MaxDepth
		text = strings.Repeat("[", int(nesting)) + text + strings.Repeat("]", int(nesting))
		depth, deepest, tokens := 0, 0, json.NewDecoder(strings.NewReader(text))
		tokens.UseNumber()
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			switch token {
			case json.Delim('['), json.Delim('{'):
				depth++
			case json.Delim(']'), json.Delim('}'):
				depth--
			}
			deepest = max(deepest, depth)
		}
		if want := json.Valid([]byte(text)) && deepest <= hosts.MaxDepth; hosts.WellFormed(text) != want {
			t.Fatalf("at a depth of %d it should be %t", deepest, want)
		}
	})
}

package dialect_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
)

// A payload's fields are those that the standard library finds, and one that is cut off yields no other label.
func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"hook_event_name":"Stop", "s\u0065ssion_id" : "a\"b", "n":[1,{"x":"}"}]}`), uint16(52))
	f.Fuzz(func(t *testing.T, payload []byte, cut uint16) {
		var fields map[string]json.RawMessage
		if !utf8.Valid(payload) || json.Unmarshal(payload, &fields) != nil || len(fields) > 100 ||
			len(fields) != int(gjson.GetBytes(payload, "@keys.#").Int()) { // JSON does not say which of two counts
			return
		}
		whole := dialect.Parse(hosts.Invocation{Payload: payload})
		part := dialect.Parse(hosts.Invocation{Payload: payload[:min(int(cut), len(payload))]})
		for name, value := range fields {
			if strings.ContainsRune(name, utf8.RuneError) { // half of a surrogate pair
				continue
			}
			if got := whole.Get(name).Raw; got != string(value) {
				t.Fatalf("%q is %s, not %s", name, value, got)
			}
			if label := part.Label(name); label != "" && label != whole.Label(name) {
				t.Fatalf("cut off, %q is %q", name, label)
			}
		}
	})
}

// A file that a patch names is found, whatever stands around it.
func FuzzPatchPaths(f *testing.F) {
	f.Add("*** Begin Patch\r\n*** Add File: a\n+x", "b: c.txt", "@@\n*** End Patch")
	f.Fuzz(func(t *testing.T, before, name, after string) {
		name = "./" + strings.ReplaceAll(name, "\n", "") + ".txt"
		want := slices.Concat(dialect.PatchPaths(before), []string{name}, dialect.PatchPaths(after))
		if got := dialect.PatchPaths(before + "\n *** Update File: " + name + "\r\n" + after); !slices.Equal(got, want) {
			t.Fatalf("it finds %q, not %q", got, want)
		}
	})
}

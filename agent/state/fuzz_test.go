package state_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"halofy-agent/agent/state"
)

// What is read can be written and read again, and what is not a document of this release gives an error.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"version":1,"data":{"a":["b"]}}`, `{"version":2,"data":7}`, `{"data":{}}`, `{"version":1,"da`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "document.json")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		value, err := state.Read[map[string][]string](path)
		if errors.Is(err, state.ErrDamaged) && value != nil {
			t.Fatalf("a part of a damaged document is handed out: %q", value)
		} else if err != nil {
			return
		}
		var head struct{ Version int }
		if json.Unmarshal(data, &head) != nil || head.Version != 1 || state.Write(path, value, state.Nobody) != nil {
			t.Fatalf("it was taken, with version %d", head.Version)
		}
		if again, err := state.Read[map[string][]string](path); err != nil || !reflect.DeepEqual(again, value) {
			t.Fatalf("%q became %q, %v", value, again, err)
		}
	})
}

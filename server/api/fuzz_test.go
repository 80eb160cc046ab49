package api

import (
	"encoding/json"
	"reflect"
	"testing"
)

// Undoing escapes changes the size of a body, and never its meaning.
func FuzzUnescapeHTML(f *testing.F) {
	f.Add([]byte(`{"a\u003c":["\\u003e","\\\u0026\u00e9"]}`))
	f.Add([]byte(`"\u003`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var want, got any
		wantErr, gotErr := json.Unmarshal(body, &want), json.Unmarshal(unescapeHTML(body), &got)
		if (wantErr == nil) != (gotErr == nil) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v, %v became %v, %v", want, wantErr, got, gotErr)
		}
	})
}

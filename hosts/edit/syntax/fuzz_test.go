package syntax_test

import (
	"reflect"
	"testing"
	"unicode/utf8"

	"halofy-agent/hosts/edit/syntax"
)

// On JSON, the reader of JSON5 agrees with the one that the standard library backs.
func FuzzJSON5(f *testing.F) {
	f.Add(`{"a": [true, null, "\u00e9\ud83d\ude00\/\b", {}], "": {"b": -1.5e3}}`)
	f.Add(`{a: 'b\x41', /* c */ d: [0x1F,],}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := syntax.JSON5{}.Decode(text)
		want, notJSON := syntax.JSON{}.Decode(text)
		if notJSON == nil && utf8.ValidString(text) && (err != nil || !reflect.DeepEqual(shape(got), shape(want))) {
			t.Fatalf("it reads %#v, %v, not %#v", got, err, want)
		}
	})
}

// shape leaves out numbers, which each reader keeps in its own way.
func shape(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			value[name] = shape(member)
		}
	case []any:
		shapes := []any{}
		for _, item := range value {
			shapes = append(shapes, shape(item))
		}
		return shapes
	case string, bool, nil:
	default:
		return 0
	}
	return value
}

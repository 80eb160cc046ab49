package syntax_test

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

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

// A long table, which is folded for the parser, means what the library alone reads in it.
func FuzzLongYAML(f *testing.F) {
	for _, value := range []string{
		"", "a # b", "[1,\n    2]", "{a: 1,\n    b: 2}", "|\n    a: b\n", "| # a", "a\n    b", "\n  - a: 1\n    b: 2",
		"\n    a: 1", "1\n  ? a\n  : b", "1\n  <<: {key0: 2}", "1\n# a", "\n? ~",
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		// The library takes the keys after an empty tag or item for its value, and so misreads those either way.
		if len(value) > 50 || strings.ContainsAny(value, "!*\r") || regexp.MustCompile(`-\s*(#|&|\n|$)`).MatchString(value) {
			return
		}
		text := "before: 1\ntable:\n"
		for i := range 300 {
			text += fmt.Sprintf("  key%d: %s\n", i, value)
		}
		text += "after: 1\n"
		var read any // into a typed map, the library gives a null key another name
		err := yaml.UnmarshalWithOptions([]byte(text), &read, yaml.AllowDuplicateMapKey())
		want, _ := read.(map[string]any)
		if err != nil || want["after"] == nil {
			return
		}
		got, err := syntax.YAML{}.Decode(text)
		if err == nil && fmt.Sprint(got) != fmt.Sprint(want) || err != nil && strings.Contains(err.Error(), "line ") {
			t.Fatalf("it reads %v, %v, not %v", got, err, want)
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

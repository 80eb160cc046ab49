package api

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// components has the schemas of bodies by name.
type components map[string]*jsonschema.Schema

// content describes a body, and keeps its schema.
func (c components) content(t reflect.Type, input bool) (object, error) {
	if t == reflect.TypeFor[archive]() {
		return object{"application/gzip": object{}}, nil
	}
	name := componentName(t)
	if input {
		name += "Request"
	}
	schema, err := schemaOf(t, input)
	c[name] = schema
	return object{"application/json": object{"schema": object{"$ref": "#/components/schemas/" + name}}}, err
}

// componentName turns admin.Page[halofy-agent/server/admin.Key] into PageKey, and protocol.Limit into ProtocolLimit.
func componentName(t reflect.Type) (name string) {
	for part := range strings.FieldsFuncSeq(t.String(), func(c rune) bool { return strings.ContainsRune("[]*{} ,", c) }) {
		for word := range strings.SplitSeq(strings.TrimPrefix(part[strings.LastIndexByte(part, '/')+1:], "admin."), ".") {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	if t.Kind() == reflect.Slice {
		name += "List"
	}
	return name
}

func schemaOf(t reflect.Type, input bool) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]byte]():          {Types: []string{"null", "string"}, ContentEncoding: "base64"},
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[map[int]int]():     {Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "integer"}},
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
	}})
	loosen(schema, input)
	return schema, err
}

// loosen allows fields that a later release may add, and lets a request leave any out.
func loosen(s *jsonschema.Schema, input bool) {
	if s == nil {
		return
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	} else if s.AdditionalProperties != nil && s.Type == "object" { // a map, which may be nil
		s.Type, s.Types = "", []string{"null", "object"}
	}
	if input {
		s.Required = nil
	}
	for _, inner := range append(slices.Collect(maps.Values(s.Properties)), s.Items, s.AdditionalProperties) {
		loosen(inner, input)
	}
}

// Package dialect speaks the hook protocol that Claude Code introduced and other
// hosts adopted: a JSON object with hook_event_name on stdin, and a JSON object
// or an exit code in reply.
//
// It holds what those hosts agree on. An adapter calls Parse, then Payload.Hook,
// and corrects the result for its own host; it describes its tools as Shapes, and
// picks its answers from answer.go.
//
// Reading never gives up. A gate that cannot tell what it was asked would let the
// action through, so a damaged payload still yields its moment and every field
// before the damage.
package dialect

import (
	"bytes"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Payload is the top level of a hook's input.
type Payload struct {
	// Event is the payload's name for the event, or else the hook's first argument.
	Event string

	fields []field
	whole  bool
}

type field struct {
	key   string
	value gjson.Result
}

// maxFields is several times what any host sends.
const maxFields = 128

// Parse splits a payload into its fields. A string that was cut off is left out:
// half an id is worse than none, and half a secret would escape redaction.
func Parse(in hosts.Invocation) Payload {
	text := string(bytes.TrimPrefix(in.Payload, []byte("\ufeff")))
	p := Payload{fields: make([]field, 0, 16)}
	if object := gjson.Parse(text); object.IsObject() {
		p.whole = hosts.WellFormed(text)
		for key, value := range object.ForEach {
			if len(p.fields) == maxFields {
				p.whole = false
				break
			}
			p.fields = append(p.fields, field{key.Str, value})
		}
	}
	if p.Event = p.Label("hook_event_name"); p.Event == "" && len(in.Args) > 0 {
		p.Event = in.Args[0]
	}
	return p
}

// Get returns the first of the named fields that is present.
func (p Payload) Get(keys ...string) gjson.Result {
	for _, key := range keys {
		for i := range p.fields {
			if p.fields[i].key == key {
				return p.fields[i].value
			}
		}
	}
	return gjson.Result{}
}

// Has reports whether any of the named fields is present, even as null.
func (p Payload) Has(keys ...string) bool { return p.Get(keys...).Exists() }

// Label returns a field as a name or id.
func (p Payload) Label(keys ...string) string { return hosts.Label(p.Get(keys...)) }

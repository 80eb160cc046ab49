package plugin

import (
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Hook reads a payload whose fields have the dialect's names, as the dialect's event of that name.
//
// Tool records lose their Native. A relay sends each event once, under an id of its own,
// while some providers number calls afresh in every response.
func Hook(p dialect.Payload, as string, describe dialect.Describer) (hosts.Hook, error) {
	name := p.Event
	if as == dialect.PostToolUse && p.Has("error") {
		as = dialect.PostToolUseFailure
	}
	if as != "" {
		p.Event = as
	}
	h, err := p.Hook(describe)
	h.Name = name
	for i := range h.Records {
		if h.Records[i].Call != nil {
			h.Records[i].Native = ""
		}
	}
	return h, err
}

// Record returns a record at h's place in the conversation, with text as its content if there is any.
func Record(h hosts.Hook, t event.Type, text string) hosts.Record {
	e := dialect.At(h)
	if e.Type = t; text != "" {
		e.Content = &event.Content{Text: text}
	}
	return hosts.Record{Event: e}
}

// Usage returns the record of a model's response. Hosts report zeros when their
// provider gave no counts, and no response is free, so that is a gap.
func Usage(h hosts.Hook, tokens event.Tokens, native string) hosts.Record {
	if tokens == (event.Tokens{Provider: tokens.Provider}) {
		return Unreported(h)
	}
	r := Record(h, event.Usage, "")
	r.Event.Tokens, r.Native = &tokens, native
	return r
}

// Unreported returns the gap for a response whose usage the host does not tell.
func Unreported(h hosts.Hook) hosts.Record {
	gap := hosts.Unreadable(dialect.At(h), event.Usage, "").Event
	gap.Missing.Reason = event.Unreported
	return hosts.Record{Event: gap}
}

// Counted reports whether each of the named fields of usage is a number.
func Counted(usage gjson.Result, fields ...string) bool {
	for _, field := range fields {
		if usage.Get(field).Type != gjson.Number {
			return false
		}
	}
	return true
}

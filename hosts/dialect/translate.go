package dialect

import (
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Set gives a field a value, for a host that words it differently. A value that
// does not exist changes nothing.
func (p *Payload) Set(key string, value gjson.Result) {
	if !value.Exists() {
		return
	}
	for i := range p.fields {
		if p.fields[i].key == key {
			p.fields[i].value = value
			return
		}
	}
	p.fields = append(p.fields, field{key, value})
}

// SetLabel is Set for a name or id.
func (p *Payload) SetLabel(key, label string) {
	p.Set(key, gjson.Result{Type: gjson.String, Str: label})
}

// Unquoted returns the object or array that a string holds as JSON, and any other value as it is.
func Unquoted(value gjson.Result) gjson.Result {
	if inner := gjson.Parse(value.Str); inner.Type == gjson.JSON && hosts.WellFormed(value.Str) {
		return inner
	}
	return value
}

// Counts is a whole turn's usage, as a host reports it whose input includes both cache counts.
type Counts struct{ Input, CacheRead, CacheWrite, Output, Reasoning gjson.Result }

// Record returns the usage at a place in a session, or a gap if the counts are
// absent or do not add up.
func (c Counts) Record(at event.Event, provider, native string) hosts.Record {
	tokens := event.Tokens{
		Provider: provider, CacheRead: c.CacheRead.Int(), CacheWrite: c.CacheWrite.Int(),
		Output: c.Output.Int(), Reasoning: c.Reasoning.Int(),
	}
	tokens.Input = c.Input.Int() - tokens.CacheRead - tokens.CacheWrite
	if c.Input.Type != gjson.Number || c.Output.Type != gjson.Number || tokens.Input < 0 {
		return hosts.Unreadable(at, event.Usage, native)
	}
	at.Type, at.Tokens, at.Cause = event.Usage, &tokens, hosts.WholeTurn
	return hosts.Record{Event: at, Native: native}
}

// At returns an event of no type at a hook's place in its session.
func At(h hosts.Hook) event.Event {
	return event.Event{Session: h.Session, Turn: h.Turn, Agent: h.Agent, Model: h.Model}
}

// Logged is the answer of a host that shows nothing short of a refusal. The message
// goes to standard error, which such a host at most writes to its log.
func Logged(h hosts.Hook, v hosts.Verdict) hosts.Output {
	if message := Word(h, v).SystemMessage; message != "" {
		return hosts.Output{Stderr: []byte(message + "\n")}
	}
	return hosts.Output{}
}

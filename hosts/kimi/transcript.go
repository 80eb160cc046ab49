package kimi

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// parser reads one agent's wire.jsonl.
type parser struct {
	// Model is what the latest request asked its provider for. Usage names only Alias, the account's word for it.
	Model string `json:"model,omitempty"`
	Alias string `json:"alias,omitempty"`

	agent  string
	narrow bool
	calls  map[string]started // that await a result. They are content, so they are not stored.
}

type started struct {
	event.Call
	at time.Time
}

// NewParser returns a parser for the start of one file.
func (Host) NewParser(_, agent string) hosts.Parser {
	return &parser{agent: agent, calls: map[string]started{}}
}

func (p *parser) Narrow() { p.narrow = true }

func (p *parser) Wants(line []byte) bool {
	return bytes.Contains(line, []byte(`"usage.record"`)) || bytes.Contains(line, []byte(`"llm.request"`)) ||
		!p.narrow && bytes.Contains(line, []byte(`"context.append_loop_event"`))
}

func (p *parser) Parse(line gjson.Result) (records []hosts.Record, ok bool) {
	at := event.Event{Time: time.UnixMilli(line.Get("time").Int()).UTC(), Model: p.Model}
	switch kind := line.Get("type").Str; {
	case kind == "llm.request":
		p.Model, p.Alias = hosts.Label(line.Get("model")), hosts.Label(line.Get("modelAlias"))
		return nil, true
	case kind == "usage.record":
		records, ok = []hosts.Record{p.usage(at, line)}, true
	case kind == "context.append_loop_event" && !p.narrow:
		records, ok = p.step(at, line.Get("event"))
	default:
		return nil, true
	}
	if len(records) > 0 && line.Get("time").Type != gjson.Number {
		return nil, false
	}
	return records, ok
}

// usage has no id. Its time and counts serve as one, which a fork's copy shares.
func (p *parser) usage(at event.Event, line gjson.Result) hosts.Record {
	if alias := hosts.Label(line.Get("model")); alias != p.Alias || p.Model == "" {
		at.Model = alias
	}
	input, output := line.Get("usage.inputOther"), line.Get("usage.output")
	t := event.Tokens{
		Input: input.Int(), Output: output.Int(),
		CacheRead: line.Get("usage.inputCacheRead").Int(), CacheWrite: line.Get("usage.inputCacheCreation").Int(),
	}
	native := fmt.Sprintf("%d/%s/%d/%d/%d/%d", at.Time.UnixMilli(), p.agent, t.Input, t.CacheRead, t.CacheWrite, t.Output)
	// Zeros are written when the provider gave no counts.
	if input.Type != gjson.Number || output.Type != gjson.Number || t == (event.Tokens{}) {
		return hosts.Unreadable(at, event.Usage, native)
	}
	at.Type, at.Tokens = event.Usage, &t
	return hosts.Record{Event: at, Native: native}
}

func (p *parser) step(at event.Event, step gjson.Result) ([]hosts.Record, bool) {
	id := hosts.Label(step.Get("toolCallId"))
	switch step.Get("type").Str {
	case "step.begin":
		clear(p.calls)
	case "tool.call":
		p.calls[id] = started{Host{}.Describe(hosts.Label(step.Get("name")), []byte(step.Get("args").Raw)), at.Time}
	case "tool.result":
		return p.result(at, step, id), true
	case "content.part":
		text, native := step.Get("part.text"), hosts.Label(step.Get("uuid"))
		switch {
		case step.Get("part.type").Str != "text":
		case text.Type != gjson.String || native == "":
			return nil, false
		case text.Str != "":
			at.Type, at.Content = event.Reply, &event.Content{Text: text.Str}
			return []hosts.Record{{Event: at, Native: native}}, true
		}
	}
	return nil, true
}

// result returns the whole of an output that its hook cut off. Without the call, nobody
// could tell a credential file's content from any other, and a gap stands for it.
func (p *parser) result(at event.Event, step gjson.Result, id string) []hosts.Record {
	output := hosts.Text(step.Get("result.output"), "")
	if step.Get("result.isError").Bool() || !fillsHook(output) {
		return nil
	}
	native := cmp.Or(hosts.Label(step.Get("parentUuid")), fmt.Sprintf("%d/%s", at.Time.UnixMilli(), id))
	call, known := p.calls[id]
	at.Tool = &event.Tool{Name: call.Name, Kind: call.Kind, Call: id}
	if !known || call.Input == nil {
		return []hosts.Record{hosts.Unreadable(at, event.ToolResult, native)}
	}
	at.Type, at.Content = event.ToolResult, &event.Content{Output: quote(output)}
	return []hosts.Record{{Event: at, Native: native, Call: &call.Call, Since: call.at}}
}

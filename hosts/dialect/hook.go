package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// The events that have a meaning here. Any other is hosts.During, with no records.
const (
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	PostToolBatch      = "PostToolBatch"
	PreCompact         = "PreCompact"
	PostCompact        = "PostCompact"
	SubagentStop       = "SubagentStop"
	Stop               = "Stop"
	StopFailure        = "StopFailure"
	SessionEnd         = "SessionEnd"
)

// Describer is a host's Describe method.
type Describer func(tool string, input []byte) event.Call

// Hook puts the payload in common terms. Replies are marked Standby. An error
// names no content, and comes with all that could be read.
func (p Payload) Hook(describe Describer) (hosts.Hook, error) {
	h := hosts.Hook{
		Name:       p.Event,
		Moment:     hosts.During,
		Session:    p.Label("session_id"),
		Turn:       p.Label("prompt_id", "turn_id"),
		Agent:      p.Label("agent_id"),
		Project:    strings.Clone(p.Get("cwd").Str),
		Permission: p.Label("permission_mode"),
		Model:      p.Label("model"),
	}

	var err error
	switch p.Event {
	case SessionStart:
		p.start(&h)
	case UserPromptSubmit:
		err = p.prompt(&h)
	case PreToolUse:
		err = p.call(&h, describe)
	case PostToolUse, PostToolUseFailure:
		err = p.result(&h, describe)
	case PostCompact:
		add(&h, event.Compaction, event.Content{Text: p.Get("compact_summary").Str}).Event.Cause = p.Label("trigger")
	case Stop, SubagentStop:
		h.Moment = hosts.Stopped
		if reply := p.Get("last_assistant_message").Str; reply != "" {
			add(&h, event.Reply, event.Content{Text: reply}).Standby = true
		}
	case StopFailure: // its message is the API's error, not the model's reply
		h.Moment = hosts.Stopped
	case SessionEnd:
		h.Moment = hosts.Ending
		add(&h, event.SessionEnd, event.Content{}).Event.Cause = p.Label("reason")
	case "":
		err = lacks("hook_event_name")
	}

	switch {
	case !p.whole:
		err = fmt.Errorf("the payload is cut off, is not a JSON object or nests over %d deep", hosts.MaxDepth)
	case h.Session == "":
		err = cmp.Or(err, lacks("session_id"))
	}
	return h, err
}

func (p Payload) start(h *hosts.Hook) {
	source := p.Label("source")
	if source == "compact" { // the same session goes on
		return
	}
	h.Moment = hosts.Starting
	h.Fresh = source == "startup" || source == "clear"
	r := add(h, event.SessionStart, event.Content{Project: h.Project})
	r.Event.Cause = source
	if h.Fresh || source == "fork" { // a session is resumed any number of times, but begins once
		r.Native = h.Session
	}
}

// prompt leaves Native empty: a prompt typed in the middle of a turn arrives with
// that turn's id.
func (p Payload) prompt(h *hosts.Hook) error {
	h.Moment = hosts.BeforePrompt
	text := p.Get("prompt")
	add(h, event.Prompt, event.Content{Text: text.Str, Project: h.Project})
	if text.Type != gjson.String {
		return lacks("prompt")
	}
	return nil
}

func (p Payload) call(h *hosts.Hook, describe Describer) error {
	call := p.describe(describe)
	call.Unreadable = call.Unreadable || !p.whole
	h.Moment, h.Call = hosts.BeforeTool, call
	p.addTool(h, event.ToolCall, call, event.Content{Input: call.Input})
	if call.Unreadable {
		return errors.New("the tool's name or arguments have an unknown shape")
	}
	return nil
}

func (p Payload) result(h *hosts.Hook, describe Describer) error {
	key, failed := "tool_response", p.Event == PostToolUseFailure
	if failed {
		key = "error"
	}
	// Without the call's arguments, nobody could tell a credential file's content from any other.
	call, output := p.describe(describe), p.Get(key)
	var content event.Content
	if output.Exists() && call.Input != nil && (p.whole || hosts.WellFormed(output.Raw)) {
		content.Output = []byte(output.Raw)
	}
	p.addTool(h, event.ToolResult, call, content).Event.Tool.Failed = failed
	if content.Output == nil {
		return lacks("tool_input and " + key)
	}
	return nil
}

func (p Payload) describe(describe Describer) *event.Call {
	call := describe(p.Label("tool_name"), []byte(p.Get("tool_input").Raw))
	return &call
}

func (p Payload) addTool(h *hosts.Hook, t event.Type, call *event.Call, content event.Content) *hosts.Record {
	id := p.Label("tool_use_id")
	r := add(h, t, content)
	r.Event.Tool = &event.Tool{Name: call.Name, Kind: call.Kind, Call: id}
	r.Native, r.Call = hosts.CallID(h.Session, h.Agent, h.Turn, id), call
	return r
}

// add appends a record to h and returns it for the caller to complete.
func add(h *hosts.Hook, t event.Type, content event.Content) *hosts.Record {
	e := At(*h)
	if e.Type = t; content.Size() > 0 {
		e.Content = &content
	}
	h.Records = append(h.Records, hosts.Record{Event: e})
	return &h.Records[len(h.Records)-1]
}

func lacks(key string) error { return fmt.Errorf("the payload has no readable %s", key) }

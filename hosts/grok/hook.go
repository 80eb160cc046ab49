package grok

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// stopCancelled fires in place of Stop when a turn is interrupted.
const stopCancelled = "StopCancelled"

// hookEvents lists what gets a hook, as settings name it.
func hookEvents() []string {
	return []string{
		dialect.SessionStart, dialect.UserPromptSubmit, dialect.PreToolUse, dialect.PostToolUse,
		dialect.PostToolUseFailure, dialect.PostCompact, dialect.SubagentStop, dialect.Stop, dialect.StopFailure,
		stopCancelled, dialect.SessionEnd,
	}
}

// eventNamed turns a name such as pre_tool_use into that of the settings.
func eventNamed(name string) string {
	joined := strings.ReplaceAll(name, "_", "")
	for _, known := range hookEvents() {
		if strings.EqualFold(joined, known) {
			return known
		}
	}
	return name
}

// Wrote reports whether a payload is Grok's. Later releases add Claude Code's keys, and keep their own.
func (Host) Wrote(payload []byte) bool {
	return dialect.Parse(hosts.Invocation{Payload: payload}).Has("hookEventName")
}

// Decode reads a hook's payload.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	name := eventNamed(cmp.Or(p.Label("hookEventName"), p.Event))
	translate(&p, name)
	h, err := p.Hook(host.Describe)
	h.Name = name

	// Grok's own limit on size is no sign of a changed payload.
	cut := p.Get("toolInputTruncated").Bool() || p.Get("toolResultTruncated").Bool()
	if len(h.Records) == 0 || h.Records[0].Call == nil {
		return h, err
	}
	r := &h.Records[0]
	if r.Event.Type == event.ToolResult && r.Call.Kind == event.Shell {
		r.Event.Tool.Failed = r.Event.Tool.Failed || p.Get("tool_response").Get("exit_code").Int() != 0
	}
	if cut && h.Session != "" {
		gap := hosts.Record{Event: dialect.At(h)}
		gap.Event.Type, gap.Event.Missing = event.Gap, &event.Missing{Reason: event.Oversized, Of: r.Event.Type, Count: 1}
		r.Event.Content = nil // half a secret would escape redaction
		h.Records, err = append(h.Records, gap), nil
	}
	return h, err
}

// translate puts a payload in the dialect's words.
func translate(p *dialect.Payload, name string) {
	for _, keys := range [][2]string{
		{"session_id", "sessionId"},
		{"prompt_id", "promptId"},
		{"permission_mode", "permissionMode"},
		{"model", "modelId"},
		{"tool_name", "toolName"},
		{"tool_use_id", "toolUseId"},
		{"tool_input", "toolInput"},
		{"last_assistant_message", "lastAssistantMessage"},
		{"trigger", "source"},
	} {
		p.Set(keys[0], p.Get(keys[1]))
	}
	p.Set("tool_response", legible(p.Get("toolResult")))
	if p.Get("toolInputTruncated").Bool() { // a string, with the start of the arguments
		p.Set("tool_input", gjson.Result{Type: gjson.JSON, Raw: strings.TrimSuffix(p.Get("toolInput").Str, " [truncated]")})
	}
	if p.Has("subagentType") { // a subagent's id is that of its session
		p.Set("agent_id", p.Get("sessionId"))
	}
	if query, wrapped := strings.CutPrefix(p.Get("prompt").Str, "<user_query>\n"); wrapped {
		p.SetLabel("prompt", strings.TrimSuffix(query, "\n</user_query>"))
	}
	switch p.Label("source") {
	case "new":
		p.SetLabel("source", "startup")
	case "load":
		p.SetLabel("source", "resume")
	}

	p.Event = name
	// One more Stop fires at shutdown. Like a cancelled turn, it has no reply of its own.
	if name == stopCancelled || name == dialect.Stop && cmp.Or(p.Label("reason"), "end_turn") != "end_turn" {
		p.Event = dialect.StopFailure
	}
}

// legible returns a result with a program's output as text. Grok sends that as an
// array of bytes, in which redaction would find no secret.
func legible(result gjson.Result) gjson.Result {
	if !result.IsObject() || !hosts.WellFormed(result.Raw) {
		return result
	}
	fields := map[string]any{}
	for key, value := range result.ForEach {
		fields[key.Str] = json.RawMessage(value.Raw)
		switch key.Str {
		case "output", "output_delta", "stdout", "stderr":
			var text []byte
			if value.IsArray() && json.Unmarshal([]byte(value.Raw), &text) == nil {
				fields[key.Str] = string(text)
			}
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // every value is well-formed
	return gjson.Parse(strings.TrimSpace(text.String()))
}

// Answer words a verdict. A release that cannot block a prompt ignores being told to.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	switch {
	case !dialect.Refuses(h, v):
		return dialect.Logged(h, v)
	case h.Moment == hosts.BeforeTool:
		return dialect.Reply{Decision: "deny", Reason: dialect.Reason(v)}.Output()
	}
	return dialect.Word(h, v).Output()
}

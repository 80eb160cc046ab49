package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// hookEvent is an event that gets a hook.
type hookEvent struct {
	name   string // under which tools keep their own names, and no other host's payload looks alike
	common string
	// key gives its payload away, which does not name the event. An earlier event's key wins.
	key string
}

func hookEvents() []hookEvent {
	return []hookEvent{
		{"sessionStart", dialect.SessionStart, "source"},
		{"userPromptSubmitted", dialect.UserPromptSubmit, "prompt"},
		{"postToolUse", dialect.PostToolUse, "tool_response"},
		{"postToolUseFailure", dialect.PostToolUseFailure, "error"},
		{"preToolUse", dialect.PreToolUse, "tool_name"},
		{"agentStop", dialect.Stop, "stopReason"},
		{"sessionEnd", dialect.SessionEnd, "reason"},
	}
}

// Decode reads a hook's payload, in either of Copilot CLI's spellings.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	if FromEditor(p, in.Payload) {
		return hosts.Hook{}, hosts.ErrBorrowed
	}
	p.Set("session_id", p.Get("sessionId"))
	p.Set("agent_id", p.Get("agentId"))
	p.Set("tool_name", p.Get("toolName"))
	p.Set("tool_input", dialect.Unquoted(p.Get("toolArgs", "tool_input")))
	p.Set("tool_response", p.Get("toolResult", "tool_result"))
	name := p.Event
	for _, e := range hookEvents() {
		if name == e.name || name == "" && p.Has(e.key) {
			name, p.Event = e.name, e.common
		}
	}
	h, err := p.Hook(host.Describe)
	h.Name, h.Version, h.Result = name, in.Env.Vars[versionVar], p.Event == dialect.PostToolUse
	Begin(&h)
	if h.Agent != "" && h.Agent == h.Session { // a subagent calls itself a session
		h.Session = cmp.Or(p.Label("parentAgentId", "parent_agent_id"), h.Session)
		for i := range h.Records {
			h.Records[i].Event.Session = h.Session
		}
	}
	if h.Result {
		tool, result := h.Records[0].Event.Tool, p.Get("tool_response")
		tool.Failed = tool.Kind == event.Shell &&
			exitedBadly(cmp.Or(result.Get("textResultForLlm").Str, result.Get("text_result_for_llm").Str))
	}
	return h, err
}

// Begin marks the start of a new session, which both products call "new".
func Begin(h *hosts.Hook) {
	if h.Moment == hosts.Starting && h.Records[0].Event.Cause == "new" {
		h.Fresh, h.Records[0].Native = true, h.Session
	}
}

// exitedBadly reads a command's last line, such as <shellId: 0 completed with exit code 7>.
func exitedBadly(output string) bool {
	last := output[strings.LastIndex(output, "\n")+1:]
	_, code, found := strings.Cut(last, " with exit code ")
	return found && strings.HasPrefix(last, "<") && code != "0>"
}

// Answer words a verdict. Copilot CLI ignores the common dialect's way to deny a
// tool, to end a turn and to warn; a line of progress is what it shows the person.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	const plea = " Make no further tool calls. Pass this on to the user, and finish."
	reply, reason := dialect.Word(h, v), dialect.Reason(v)
	var lines []map[string]any
	switch {
	case reply.SystemMessage != "":
		lines = append(lines, map[string]any{"type": "progress", "message": reply.SystemMessage})
		if v.Stop && h.Result {
			lines = append(lines, map[string]any{"additionalContext": reason + plea})
		}
	case dialect.Refuses(h, v) && h.Moment == hosts.BeforeTool:
		if v.Stop {
			reason += plea
		}
		lines = append(lines, map[string]any{"permissionDecision": v.Outcome, "permissionDecisionReason": reason})
	default:
		return reply.Output()
	}
	var out bytes.Buffer
	for _, line := range lines {
		_ = json.NewEncoder(&out).Encode(line) // strings cannot fail
	}
	return hosts.Output{Stdout: out.Bytes()}
}

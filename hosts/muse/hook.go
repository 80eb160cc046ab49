package muse

import (
	"fmt"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

const (
	postLLMCall = "PostLLMCall"
	// reminderTool is all that a reminder session calls. Muse starts those by itself, to watch a turn.
	reminderTool = "submit_reminder_decision"
	// maxMessage, in characters, keeps a reply below the 16 KiB at which Muse discards it, however it is escaped.
	maxMessage = 2000
)

// hookEvents lists what gets a hook. PostToolBatch records nothing: it is the last
// word before a request, also after a denied tool.
func hookEvents() []string {
	return []string{
		dialect.SessionStart, dialect.UserPromptSubmit, dialect.PreToolUse, dialect.PostToolUse,
		dialect.PostToolUseFailure, dialect.PostToolBatch, postLLMCall, dialect.PreCompact, dialect.PostCompact,
		dialect.SubagentStop, dialect.Stop, dialect.SessionEnd,
	}
}

// Decode reads a hook's payload.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	name := p.Event
	if p.Label("turn_id") == p.Label("session_id") { // a child's one turn has its session's id
		p.Set("agent_id", p.Get("session_id"))
	}
	if p.Label("tool_name") == reminderTool || strings.HasSuffix(p.Label("subagent_id"), "-reminder") {
		p.Event = "Reminder"
	}

	h, err := p.Hook(host.Describe)
	h.Name = name
	for i := range h.Records {
		h.Records[i].Standby = false
	}
	switch p.Event {
	case dialect.PostToolUse, dialect.PostToolUseFailure, dialect.PostToolBatch, dialect.PreCompact:
		h.Result = true
	case postLLMCall:
		if err == nil {
			h.Records = append(h.Records, usage(p, h))
		}
	}
	return h, err
}

// usage is that of the turn so far. Every request of a turn gives the same event
// with higher counts, and the highest are kept, so an interrupted turn is counted too.
func usage(p dialect.Payload, h hosts.Hook) hosts.Record {
	counts := p.Get("usage")
	if h.Turn == "" { // without it, totals cannot be told from one another
		return hosts.Unreadable(dialect.At(h), event.Usage, h.Session+"/"+p.Label("request_id"))
	}
	return dialect.Counts{
		Input: counts.Get("input_tokens"), CacheRead: counts.Get("cache_read_tokens"),
		CacheWrite: counts.Get("cache_write_tokens"),
		Output:     counts.Get("output_tokens"), Reasoning: counts.Get("reasoning_tokens"),
	}.Record(dialect.At(h), p.Label("model_provider"), h.Session+"/"+h.Turn)
}

// Answer words a verdict. Before a tool, Muse would discard a request to end the
// turn and the denial with it, so that waits for the next hook.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	v.Message = fmt.Sprintf("%.*s", maxMessage, v.Message)
	switch {
	case v.Stop && h.Result:
		return dialect.Reply{}.Ending(v).Output()
	case dialect.Refuses(h, v) && (v.Outcome == event.Deny || h.Moment == hosts.BeforePrompt):
		// Whatever the shell prints as it starts would turn a JSON reply into plain text.
		return hosts.Output{Stderr: []byte(dialect.Reason(v) + "\n"), Exit: 2}
	}
	return dialect.Word(h, v).Output()
}

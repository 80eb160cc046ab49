package claudecode

import (
	"bytes"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// hookEvents lists only what is needed, since each costs a process. None is async:
// the host does not wait for such a hook, so events would lose their order.
// PostToolBatch and PreCompact record nothing: they are the last word before a request.
// MessageDisplay is left out because it starts a process for each line of a reply.
func hookEvents() []string {
	return []string{
		dialect.SessionStart,
		dialect.UserPromptSubmit,
		dialect.PreToolUse,
		dialect.PostToolUse,
		dialect.PostToolUseFailure,
		dialect.PostToolBatch,
		dialect.PreCompact,
		dialect.PostCompact,
		dialect.SubagentStop,
		dialect.Stop,
		dialect.StopFailure,
		dialect.SessionEnd,
	}
}

// Decode reads a hook's payload.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	if borrowed(p) {
		return hosts.Hook{}, hosts.ErrBorrowed
	}
	h, err := p.Hook(host.describing(p))
	h.Version = version(in.Env.Vars["AI_AGENT"])
	h.Mode = mode(in.Env.Vars["CLAUDE_CODE_ENTRYPOINT"])
	h.Pin, h.OwnKey = host.pinOf(in.Env)
	// After PostToolUseFailure the turn goes on, whatever the answer.
	h.Result = p.Event == dialect.PostToolUse || p.Event == dialect.PostToolBatch || p.Event == dialect.PreCompact

	switch p.Event {
	case dialect.SubagentStop:
		// Compaction and the host's other errands run as subagents without a type.
		if p.Label("agent_type") == "" {
			h.Agent, h.Records = "", nil
		}
	case dialect.PostToolUse:
		// With permissions bypassed, a call that we asked about and nobody approved arrives here.
		if e := &h.Records[0].Event; e.Tool.Kind != event.MCP && e.Content != nil {
			e.Tool.Failed = bytes.HasPrefix(e.Content.Output, []byte(`"Error: `))
		}
	}
	return h, err
}

// borrowed reports whether a host that loads Claude Code's settings sent p. The
// environment plays no part: a real Claude Code inherits Cursor's variables in
// Cursor's terminal, and anyone can set them.
func borrowed(p dialect.Payload) bool {
	cursor, grok := p.Has("cursor_version"), p.Has("hookEventName")
	// Copilot copies Claude Code's keys and adds a timestamp. Claude Code may get
	// one some day, but will still name its prompt or its own transcript.
	copilot := p.Has("timestamp") && !p.Has("prompt_id") && !namesOwnTranscript(p)
	return cursor || grok || copilot
}

func namesOwnTranscript(p dialect.Payload) bool {
	parts := strings.Split(strings.ReplaceAll(p.Get("transcript_path").Str, `\`, "/"), "/")
	return len(parts) >= 3 && parts[len(parts)-3] == projectsFolder
}

// version reads a value such as "claude-code_2-1-291_harness".
func version(agent string) string {
	rest, ours := strings.CutPrefix(agent, "claude-code_")
	number, _, _ := strings.Cut(rest, "_")
	if !ours || strings.Count(number, "-") < 2 {
		return ""
	}
	return strings.Replace(number, "-", ".", 2)
}

func mode(entrypoint string) string {
	switch {
	case entrypoint == "cli":
		return "interactive"
	case strings.HasPrefix(entrypoint, "sdk-"):
		return "headless"
	default:
		return ""
	}
}

// Answer words a verdict.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	reply := dialect.Word(h, v)
	switch {
	case v.Stop && h.Name == dialect.PreCompact: // told only to end the turn, the host compacts first
		reply = dialect.Reply{Decision: "block", Reason: dialect.Reason(v)}
	case v.Stop && h.Result:
		reply = dialect.Reply{}.Ending(v)
	case v.Stop && h.Moment == hosts.BeforeTool: // without the denial, the tool would still run
		reply = reply.Ending(v)
	case dialect.Refuses(h, v) && h.Moment == hosts.BeforePrompt:
		// The host would print the prompt again, and a secret in it may be the very reason.
		reply.Specific = dialect.Specific{Event: dialect.UserPromptSubmit, SuppressPrompt: true}
	}
	return reply.Output()
}

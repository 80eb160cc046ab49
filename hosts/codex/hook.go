package codex

import (
	"runtime"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// interrupted is the event that takes the place of Stop in a turn that was cut short.
const interrupted = "Interrupt"

// hookEvents lists only what is needed, since each costs a shell and a process.
// SubagentStart is what names a subagent's rollout before it has done anything,
// PreCompact is the only hook within a turn that can end it, and Interrupt is where
// the person is told why a budget has.
func hookEvents() []string {
	return []string{
		dialect.SessionStart,
		dialect.UserPromptSubmit,
		dialect.PreToolUse,
		dialect.PostToolUse,
		dialect.PreCompact,
		dialect.PostCompact,
		"SubagentStart",
		dialect.SubagentStop,
		dialect.Stop,
		interrupted,
		dialect.SessionEnd,
	}
}

// Decode reads a hook's payload.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	h, err := p.Hook(host.Describe)
	transcript := p.Get("transcript_path")
	h.Ephemeral = transcript.Exists() && transcript.Type == gjson.Null
	h.OwnKey, h.Pin = host.Spec().OwnKey(in.Env), pinOf(in.Args)
	h.Pin.Proxied = proxied(in.Env)
	h.Result = p.Event == dialect.PostToolUse || p.Event == dialect.PreCompact || p.Event == interrupted
	h.Unstoppable = p.Event == dialect.PreToolUse || p.Event == dialect.PostToolUse
	if p.Event == interrupted {
		h.Moment = hosts.Stopped
	}
	if p.Event == dialect.PostToolUse {
		result := &h.Records[0]
		result.Standby = inRollout(result.Call.Kind)
	}
	return h, err
}

// inRollout reports whether the rollout has the results of a kind of tool, and
// with them whether they failed, which the hook does not say.
func inRollout(kind event.Kind) bool {
	return kind == event.Shell || kind == event.Write || kind == event.MCP
}

// Answer words a verdict.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output { return answer(runtime.GOOS, h, v) }

func answer(goos string, h hosts.Hook, v hosts.Verdict) hosts.Output {
	// Around a tool, Codex goes on whatever a hook says. Where it cannot be interrupted, the model is asked to stop.
	const plea = " Call no more tools: tell the user this, and end your turn."
	switch {
	case v.Stop && h.Name == dialect.PreCompact:
		return dialect.Reply{}.Ending(v).Output()
	case v.Stop && h.Result && h.Name != interrupted:
		reply := dialect.Word(h, v)
		reply.Specific = dialect.Specific{Event: dialect.PostToolUse, Context: dialect.Reason(v) + plea}
		return reply.Output()
	case v.Stop && h.Moment == hosts.BeforeTool:
		v.Message = dialect.Reason(v) + plea
	case v.Outcome == event.Ask && dialect.Refuses(h, v): // told to ask, Codex runs the tool
		v.Outcome = event.Deny
		v.Message = dialect.Reason(v) + " This needs a person's approval, which Codex cannot ask for."
	}
	// Whatever the shell prints as it starts would spoil a JSON reply, and the action
	// would run. Exit 2 is proof against that, but PowerShell does not pass it on.
	if dialect.Refuses(h, v) && goos != "windows" {
		return hosts.Output{Stderr: []byte(dialect.Reason(v) + "\n"), Exit: 2}
	}
	return dialect.Word(h, v).Output()
}

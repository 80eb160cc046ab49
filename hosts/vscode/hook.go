package vscode

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/copilot"
	"halofy-agent/hosts/dialect"
)

// Wrote reports whether a payload that reached another host's hook is VS Code's.
func (Host) Wrote(payload []byte) bool {
	return copilot.FromEditor(dialect.Parse(hosts.Invocation{Payload: payload}), payload)
}

// Decode reads a hook's payload.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	if !copilot.FromEditor(p, in.Payload) && (copilot.Host{}).Wrote(in.Payload) {
		return hosts.Hook{}, hosts.ErrBorrowed
	}
	name := p.Event
	if name == dialect.PreCompact { // nothing fires after one
		p.Event = dialect.PostCompact
	}
	h, err := p.Hook(host.Describe)
	h.Name, h.Mode = name, "editor"
	copilot.Begin(&h)
	return h, err
}

// Answer words a verdict. A prompt is blocked by ending its turn. After a tool
// nothing can be, because VS Code does not wait for that hook.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	reply := dialect.Word(h, v)
	if dialect.Refuses(h, v) && (h.Moment == hosts.BeforePrompt || v.Stop) {
		reply = reply.Ending(v)
	}
	return reply.Output()
}

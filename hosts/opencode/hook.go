package opencode

import (
	"cmp"
	"errors"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/event"
)

// Decode reads what plugin.js relays.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	h, err := plugin.Hook(p, meaning(p.Event), func(tool string, input []byte) event.Call {
		return host.Describe(qualified(tool, p.Get("mcp_servers")), input)
	})
	h.Version, h.Mode = p.Label("version"), mode(p.Label("command"))

	switch p.Event {
	case "chat.message":
		h.Command = p.Label("expanded")
	case "chat.params":
		request(&h, p)
	case "tool": // a command that exits with an error has still completed, to OpenCode
		tool := h.Records[0].Event.Tool
		tool.Failed = tool.Failed || p.Get("exit").Int() != 0
	case "text":
		err = cmp.Or(err, text(&h, p))
	case "step-finish":
		err = usage(&h, p, err)
	}
	plugin.ReadPin(&h, p)
	return h, err
}

// meaning returns the dialect's name for an event, if it has one.
func meaning(name string) string {
	switch name {
	case "session.created":
		return dialect.SessionStart
	case "chat.message":
		return dialect.UserPromptSubmit
	case "tool.execute.before":
		return dialect.PreToolUse
	case "tool":
		return dialect.PostToolUse
	case "session.idle":
		return dialect.Stop
	case "dispose":
		return dialect.SessionEnd
	}
	return ""
}

// mode is unknown for a server, which anything may be driving.
func mode(command string) string {
	switch command {
	case "":
		return "interactive"
	case "run":
		return "headless"
	case "acp":
		return "editor"
	}
	return ""
}

// request reads the notice of a model request. A turn's first was judged with its prompt.
func request(h *hosts.Hook, p dialect.Payload) {
	purpose := p.Label("purpose")
	h.Result = purpose == "compaction" || p.Get("earlier").Int() > 0
	if purpose == "title" {
		h.Records = append(h.Records, plugin.Unreported(*h))
	}
}

func text(h *hosts.Hook, p dialect.Payload) error {
	written := p.Get("text")
	if written.Type != gjson.String {
		return errors.New("the payload has no readable text")
	}
	r := plugin.Record(*h, event.Reply, written.Str)
	if r.Native = p.Label("part_id"); p.Get("summary").Bool() {
		r.Event.Type, r.Event.Cause = event.Compaction, p.Label("trigger")
	}
	if written.Str != "" {
		h.Records = append(h.Records, r)
	}
	return nil
}

// usage adds reasoning to the output, from which OpenCode takes it. Input leaves out the cache already.
func usage(h *hosts.Hook, p dialect.Payload, err error) error {
	counts := p.Get("tokens")
	if !plugin.Counted(counts, "input", "output", "reasoning", "cache.read", "cache.write") && !p.Has("interrupted") {
		err = cmp.Or(err, errors.New("the payload has no readable tokens"))
	}
	if err != nil {
		counts = gjson.Result{}
	}
	reasoning := counts.Get("reasoning").Int()
	h.Records = append(h.Records, plugin.Usage(*h, event.Tokens{
		Provider:   p.Label("provider"),
		Input:      counts.Get("input").Int(),
		CacheRead:  counts.Get("cache.read").Int(),
		CacheWrite: counts.Get("cache.write").Int(),
		Output:     counts.Get("output").Int() + reasoning,
		Reasoning:  reasoning,
	}, p.Label("part_id")))
	return err
}

// Answer words a verdict for plugin.js.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output { return plugin.Answer(h, v) }

package openclaw

import (
	"cmp"
	"errors"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/event"
)

// Decode reads what the plugin relayed.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	as, describe := meaning(p), host.Describe
	if p.Label("tool_kind") == "code_mode_exec" { // JavaScript under the shell tool's name; its calls fire hooks too
		describe = dialect.Shape{Kind: event.Other}.Describe
	}
	h, err := plugin.Hook(p, as, describe)
	h.Version = p.Label("version")
	if local := p.Get("local"); local.Bool() {
		h.Mode = "headless"
	} else if local.Exists() {
		h.Mode = "interactive"
	}

	switch {
	case as == dialect.PostToolUse && p.Get("exit_code").Int() != 0:
		h.Records[0].Event.Tool.Failed = true
	case p.Event == "before_compaction": // its requests are paid for even if it fails
		h.Records = append(h.Records, plugin.Unreported(h))
	case p.Event == "before_message_write":
		err = cmp.Or(err, addResponse(&h, p))
	}
	return h, err
}

// meaning returns the dialect's name for an event, if it has one.
func meaning(p dialect.Payload) string {
	// A call through the dispatcher fires again, under the name of the tool that it reaches.
	dispatch := p.Label("tool_name") == dispatcher
	switch name := p.Event; {
	case name == "session_start":
		return dialect.SessionStart
	case name == "before_agent_run":
		return dialect.UserPromptSubmit
	case name == "before_tool_call" && !dispatch:
		return dialect.PreToolUse
	case name == "after_tool_call" && !dispatch:
		return dialect.PostToolUse
	case name == "after_compaction" && p.Get("compactedCount").Raw != "0":
		return dialect.PostCompact
	case name == "agent_end" && p.Get("local").Bool(): // a local run is one turn, and has no session_end
		return dialect.SessionEnd
	case name == "agent_end":
		return dialect.Stop
	case name == "session_end":
		return dialect.SessionEnd
	default:
		return ""
	}
}

// addResponse records the text and the usage of one model response.
func addResponse(h *hosts.Hook, p dialect.Payload) error {
	provider, usage := p.Label("provider"), p.Get("usage")
	if provider == "openclaw" { // a notice of its own, or the copy of a reply that it delivered
		return nil
	}
	// A message is written again when its history is, and keeps its time.
	native := hosts.ResponseID(p.Label("responseId"), h.Session+"/"+p.Get("timestamp").String())

	var texts []string
	for _, text := range p.Get("texts").Array() {
		texts = append(texts, text.Str)
	}
	if text := strings.Join(texts, "\n\n"); strings.TrimSpace(text) != "" {
		reply := plugin.Record(*h, event.Reply, text)
		reply.Native = native
		h.Records = append(h.Records, reply)
	}

	if !hosts.WellFormed(usage.Raw) || !plugin.Counted(usage, "input", "output", "cacheRead", "cacheWrite") {
		h.Records = append(h.Records, plugin.Unreported(*h))
		return errors.New("the payload has no readable usage")
	}
	spent := plugin.Usage(*h, event.Tokens{
		Provider:     provider,
		Input:        usage.Get("input").Int(),
		CacheRead:    usage.Get("cacheRead").Int(),
		CacheWrite:   usage.Get("cacheWrite").Int(),
		CacheWrite1h: usage.Get("cacheWrite1h").Int(),
		Output:       usage.Get("output").Int(),
		Reasoning:    usage.Get("reasoningTokens").Int(),
	}, native)
	// A request that the provider refused ends in a message too, and cost nothing.
	if spent.Event.Tokens != nil || p.Label("stopReason") != "error" || p.Has("responseId") {
		h.Records = append(h.Records, spent)
	}
	return nil
}

// Answer words a verdict for the plugin, which takes a question for a refusal.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output { return plugin.Answer(h, v) }

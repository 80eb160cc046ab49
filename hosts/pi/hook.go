package pi

import (
	"cmp"
	"errors"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/event"
)

// Decode reads what extension.js relays.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	h, err := plugin.Hook(p, meaning(p), host.Describe)
	switch p.Label("mode") {
	case "tui":
		h.Mode = "interactive"
	case "print", "json", "rpc":
		h.Mode = "headless"
	}

	switch {
	case h.Moment == hosts.Starting:
		start(&h, p)
	case p.Event == "before_provider_request": // the first was judged with its prompt
		h.Result = p.Get("earlier").Int() > 0
	case p.Event == "session_before_compact":
		h.Result = true
	case p.Event == "message_end":
		err = cmp.Or(err, response(&h, p, err == nil))
	case p.Event == "usage" || p.Has("compact_summary", "usage"):
		r := usage(h, p, err == nil)
		r.Event.Cause = hosts.Background
		h.Records = append(h.Records, r)
	}
	plugin.ReadPin(&h, p)
	return h, err
}

// meaning returns the dialect's name for an event, if it has one.
func meaning(p dialect.Payload) string {
	if p.Label("source", "reason") == "reload" { // the extensions start over, and the session goes on
		return ""
	}
	switch p.Event {
	case "session_start":
		return dialect.SessionStart
	case "input":
		return dialect.UserPromptSubmit
	case "tool_call":
		return dialect.PreToolUse
	case "tool_result":
		return dialect.PostToolUse
	case "session_compact", "session_tree":
		return dialect.PostCompact
	case "agent_settled":
		return dialect.Stop
	case "session_shutdown":
		return dialect.SessionEnd
	}
	return ""
}

// start goes by the session's history, since Pi says "startup" for --continue too.
func start(h *hosts.Hook, p dialect.Payload) {
	r := &h.Records[0]
	if h.Fresh = !p.Get("history").Bool(); !h.Fresh && r.Event.Cause == "startup" {
		r.Event.Cause, r.Native = "resume", ""
	}
}

func response(h *hosts.Hook, p dialect.Payload, whole bool) error {
	content := p.Get("content")
	var texts []string
	for _, block := range content.Array() {
		if text := block.Get("text").Str; block.Get("type").Str == "text" && text != "" {
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		h.Records = append(h.Records, plugin.Record(*h, event.Reply, strings.Join(texts, "\n\n")))
	}

	r, stop := usage(*h, p, whole), p.Label("stop_reason")
	// Pi also ends a message for a request that was refused, or never left.
	answered := stop != "error" && stop != "aborted" || p.Has("response_id") || content.Get("0").Exists()
	if answered || r.Event.Tokens != nil {
		h.Records = append(h.Records, r)
	}
	if !content.IsArray() || !counted(p) {
		return errors.New("the payload has no readable content and usage")
	}
	return nil
}

func counted(p dialect.Payload) bool {
	return plugin.Counted(p.Get("usage"), "input", "output", "cacheRead", "cacheWrite")
}

// usage takes Pi's counts as they are: input leaves out the cache, and output includes reasoning.
func usage(h hosts.Hook, p dialect.Payload, whole bool) hosts.Record {
	if !whole || !counted(p) {
		return plugin.Unreported(h)
	}
	var native string
	if id := p.Label("response_id"); id != "" {
		native = hosts.ResponseID(id, h.Session+"/"+p.Get("time").Raw)
	}
	counts := p.Get("usage")
	return plugin.Usage(h, event.Tokens{
		Provider:     p.Label("provider"),
		Input:        counts.Get("input").Int(),
		CacheRead:    counts.Get("cacheRead").Int(),
		CacheWrite:   counts.Get("cacheWrite").Int(),
		CacheWrite1h: counts.Get("cacheWrite1h").Int(),
		Output:       counts.Get("output").Int(),
		Reasoning:    counts.Get("reasoning").Int(),
	}, native)
}

// Answer words a verdict for extension.js.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output { return plugin.Answer(h, v) }

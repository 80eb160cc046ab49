package cline

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/event"
)

// Decode reads what the plugin relayed, or what the extension gave a hook file.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	switch name := cmp.Or(p.Label("hookName"), p.Event); {
	case p.Has("sessionContext", "parent_agent_id"): // the program ran a hook file, and has the plugin
		return hosts.Hook{}, hosts.ErrBorrowed
	case strings.HasPrefix(p.Label("client"), "VSCode"): // the extension loaded the plugin, and has the files
		return hosts.Hook{}, hosts.ErrBorrowed
	case p.Has("hookName") || slices.Contains(editorEvents(), name):
		return host.decodeEditor(name, p, in.Payload)
	}

	h, err := plugin.Hook(p, meaning(p.Event), host.Describe)
	h.Version = p.Label("version")
	switch p.Event {
	case "beforeModel":
		err = request(&h, p, err)
	case "afterModel":
		err = cmp.Or(err, response(&h, p))
	case "afterTool": // most tools work through a list, and report on each item
		failure := p.Get("tool_response").Get("#(success==false)")
		h.Records[0].Event.Tool.Failed = p.Get("isError").Bool() || failure.Exists()
	case "compacted": // a resumed session tells of its summary again
		id := h.Session + "/" + p.Get("time").String()
		h.Records[0].Native = id
		h.Records = append(h.Records, plugin.Unreported(h))
		h.Records[1].Native = id
	}
	return h, err
}

// meaning returns the dialect's name for one of the plugin's events, if it has one.
func meaning(name string) string {
	switch name {
	case "sessionStart":
		return dialect.SessionStart
	case "beforeTool":
		return dialect.PreToolUse
	case "afterTool":
		return dialect.PostToolUse
	case "compacted":
		return dialect.PostCompact
	case "afterRun":
		return dialect.Stop
	}
	return ""
}

// request finds the prompt among the messages since the model or a tool last spoke. Cline
// puts reminders of its own there, and what the person types in the middle of a turn.
func request(h *hosts.Hook, p dialect.Payload, err error) error {
	latest, iteration := p.Get("latest"), p.Get("iteration").Int()
	if err != nil || !latest.IsArray() || iteration < 1 { // it may be a prompt, so it is judged as one
		h.Moment, h.Records = hosts.BeforePrompt, []hosts.Record{plugin.Record(*h, event.Prompt, "")}
		return cmp.Or(err, errors.New("the payload has no readable messages"))
	}
	for _, message := range slices.Backward(latest.Array()) {
		text, typed := unwrap(joined(message.Get("texts")))
		if typed || iteration == 1 && message.Get("span").Raw != "0" {
			prompt := plugin.Record(*h, event.Prompt, "")
			prompt.Event.Content = &event.Content{Text: text, Project: h.Project}
			prompt.Native = native(*h, hosts.Label(message.Get("id"))) // a request that is tried again has it too
			h.Moment, h.Records = hosts.BeforePrompt, []hosts.Record{prompt}
			return nil
		}
	}
	h.Result = true
	return nil
}

// unwrap takes off the tag that Cline puts around what a person typed, and reports whether there was one.
func unwrap(text string) (string, bool) {
	for _, tag := range []string{"user_input", "user_command"} {
		_, rest, _ := strings.Cut(text, "<"+tag)
		_, rest, _ = strings.Cut(rest, ">")
		if end := strings.LastIndex(rest, "</"+tag+">"); end >= 0 {
			return rest[:end] + rest[end+len("</"+tag+">"):], true
		}
	}
	return text, false
}

func response(h *hosts.Hook, p dialect.Payload) error {
	id, metrics := native(*h, p.Label("id")), p.Get("metrics")
	if text := joined(p.Get("texts")); strings.TrimSpace(text) != "" {
		reply := plugin.Record(*h, event.Reply, text)
		reply.Native = id
		h.Records = append(h.Records, reply)
	}
	if !metrics.Exists() && p.Label("finishReason") == "error" && len(h.Records) == 0 {
		return nil // the provider refused the request, which cost nothing
	}
	spent := dialect.Counts{
		Input: metrics.Get("inputTokens"), Output: metrics.Get("outputTokens"), Reasoning: metrics.Get("reasoningTokenCount"),
		CacheRead: metrics.Get("cacheReadTokens"), CacheWrite: metrics.Get("cacheWriteTokens"),
	}.Record(dialect.At(*h), p.Label("provider"), id)
	if spent.Event.Tokens != nil && hosts.WellFormed(metrics.Raw) {
		h.Records = append(h.Records, plugin.Usage(*h, *spent.Event.Tokens, id))
		return nil
	}
	if h.Records = append(h.Records, plugin.Unreported(*h)); metrics.Exists() {
		return errors.New("the payload has no readable metrics")
	}
	return nil
}

func native(h hosts.Hook, message string) string {
	if message == "" {
		return ""
	}
	return hosts.ResponseID(message, h.Session+"/"+h.Turn)
}

func joined(texts gjson.Result) string {
	var all []string
	for _, text := range texts.Array() {
		all = append(all, text.Str)
	}
	return strings.Join(all, "\n\n")
}

// Answer words a verdict for the plugin or the extension. Both take a question for a refusal.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	if h.Mode == editorMode {
		return answerEditor(h, v)
	}
	return plugin.Answer(h, v)
}

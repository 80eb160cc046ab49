package hermes

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/event"
)

// Decode reads what the plugin sent.
func (m Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	as := ""
	switch p.Event {
	case "on_session_start": // a resumed session fires none
		as = dialect.SessionStart
		p.SetLabel("source", "startup")
	case "pre_llm_call":
		as = dialect.UserPromptSubmit
	case "pre_tool_call":
		as = dialect.PreToolUse
	case "post_tool_call":
		as = dialect.PostToolUse
		p.Set("tool_response", dialect.Unquoted(p.Get("tool_response")))
	case "post_compaction":
		as = dialect.PostCompact
	case "on_session_end": // of every turn
		as = dialect.Stop
	case "on_session_finalize":
		as = dialect.SessionEnd
	}
	h, err := plugin.Hook(p, as, m.Describe)
	h.Version, h.Mode = p.Label("version"), mode(p.Label("platform"))

	switch h.Name {
	case "llm_execution":
		h.Result = true
	case "post_api_request", "post_auxiliary_call":
		h.Model = cmp.Or(p.Label("response_model"), h.Model)
		if reply := p.Get("reply").Str; reply != "" {
			h.Records = append(h.Records, plugin.Record(h, event.Reply, reply))
		}
		h.Records = append(h.Records, usage(h, p.Label("provider"), p.Get("usage")))
	}
	return h, err
}

func mode(platform string) string {
	switch platform {
	case "", "subagent":
		return ""
	case "cli", "tui", "desktop":
		return "interactive"
	case "acp":
		return "editor"
	}
	return "headless" // a schedule, or a messaging gateway
}

// usage reads the counts of one response, which Hermes has made disjoint for every provider.
func usage(h hosts.Hook, provider string, counts gjson.Result) hosts.Record {
	if !plugin.Counted(counts, "input_tokens", "output_tokens") {
		return plugin.Unreported(h)
	}
	return plugin.Usage(h, event.Tokens{
		Provider:   provider,
		Input:      counts.Get("input_tokens").Int(),
		CacheRead:  counts.Get("cache_read_tokens").Int(),
		CacheWrite: counts.Get("cache_write_tokens").Int(),
		Output:     counts.Get("output_tokens").Int(),
		Reasoning:  counts.Get("reasoning_tokens").Int(),
	}, "")
}

// Answer words a verdict for the plugin, which cannot ask.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	if v.Outcome == event.Ask {
		v.Outcome = event.Deny
	}
	return plugin.Answer(h, v)
}

// Describe puts a tool call in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	shape := dialect.Shape{Kind: event.Other}
	switch tool {
	case "terminal":
		shape = dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "read_file":
		shape = dialect.Shape{Kind: event.Read, Needs: "path"}
	case "search_files":
		shape.Kind = event.Read
	case "write_file":
		shape = dialect.Shape{Kind: event.Write, Needs: "path"}
	case "patch": // names one file, or has them in its text
		call := dialect.Shape{Kind: event.Write}.Describe(tool, input)
		call.Paths = append(call.Paths, patchPaths(gjson.GetBytes(call.Input, "patch").Str)...)
		call.Unreadable = call.Unreadable || len(call.Paths) == 0
		return call
	case "web_extract", "web_search", "browser_navigate":
		shape.Kind = event.Fetch
	case "skill_view":
		shape = dialect.Shape{Kind: event.Skill, Target: "name"}
	case "delegate_task":
		shape.Kind = event.Subagent
	}
	call := shape.Describe(tool, input)
	if name, mcp := strings.CutPrefix(tool, "mcp_"); mcp && call.Kind != event.MCP {
		call.Kind = event.MCP
		call.Server, call.Target, _ = strings.Cut(name, "_")
	}
	return call
}

// patchPaths reads the headers of a patch, in which Hermes takes any spacing, and "Move File: a -> b".
func patchPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		header, names, _ := strings.Cut(line, ":")
		switch strings.Join(strings.Fields(header), "") {
		case "***AddFile", "***UpdateFile", "***DeleteFile":
			paths = append(paths, strings.TrimSpace(names))
		case "***MoveFile":
			from, to, _ := strings.Cut(names, "->")
			paths = append(paths, strings.TrimSpace(from), strings.TrimSpace(to))
		}
	}
	return paths
}

package cursor

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// The events that need more than another name.
const (
	beforeMCP = "beforeMCPExecution"
	afterMCP  = "afterMCPExecution"
	response  = "afterAgentResponse"
	stop      = "stop"
)

// hookEvents lists what gets a hook, by Cursor's name and then the dialect's. The narrower
// events for shells and files repeat the general ones. Those for MCP alone name the server.
func hookEvents() [][2]string {
	return [][2]string{
		{"sessionStart", dialect.SessionStart},
		{"beforeSubmitPrompt", dialect.UserPromptSubmit},
		{"preToolUse", dialect.PreToolUse},
		{"postToolUse", dialect.PostToolUse},
		{"postToolUseFailure", dialect.PostToolUseFailure},
		{beforeMCP, dialect.PreToolUse},
		{afterMCP, dialect.PostToolUse},
		{response, dialect.Stop},
		{"preCompact", dialect.PostCompact}, // none follows a compaction, and this one cannot stop it
		{stop, dialect.Stop},
		{"sessionEnd", dialect.SessionEnd},
	}
}

// Wrote reports whether a payload is Cursor's. Its variables prove nothing, because
// any host inherits them in Cursor's terminal.
func (Host) Wrote(payload []byte) bool {
	return dialect.Parse(hosts.Invocation{Payload: payload}).Has("cursor_version")
}

// Decode reads a hook's payload.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	if p.Has("hookEventName") { // Grok loads Cursor's hooks too
		return hosts.Hook{}, hosts.ErrBorrowed
	}
	name := p.Event
	translate(&p)
	// A borrowed hook has no arguments, and no hook for MCP beside it.
	repeated := len(in.Args) > 0 && strings.HasPrefix(p.Label("tool_name"), mcpPrefix)
	if repeated && (name == "preToolUse" || name == "postToolUse") {
		p.Event = name
	}

	h, err := p.Hook(host.Describe)
	h.Name = name
	h.Version, h.Mode = version(p.Label("cursor_version"))
	for i := range h.Records {
		r := &h.Records[i]
		r.Standby = false
		if r.Native != "" && r.Call != nil { // the read and the write of one edit may share an id
			r.Native += "/" + r.Call.Name
		}
		if r.Event.Type == event.ToolResult {
			output := p.Get("tool_response")
			r.Event.Tool.Failed = r.Event.Tool.Failed || output.Get("isError").Bool() ||
				r.Call.Kind == event.Shell && output.Get("exitCode").Int() != 0
		}
	}
	switch {
	case name == response:
		h.Moment = hosts.During
	case name == stop && err == nil:
		h.Records = append(h.Records, usage(p, h))
	}
	return h, err
}

// translate puts a payload in the dialect's words.
func translate(p *dialect.Payload) {
	p.Set("session_id", p.Get("conversation_id"))
	p.Set("turn_id", p.Get("generation_id"))
	p.Set("model", p.Get("model_id"))
	p.Set("error", p.Get("error_message"))
	p.Set("tool_input", dialect.Unquoted(p.Get("tool_input")))
	p.Set("tool_response", dialect.Unquoted(p.Get("tool_output", "result_json")))
	// An id may be two of the provider's, on a line each.
	p.SetLabel("tool_use_id", strings.ReplaceAll(p.Label("tool_use_id"), "\n", " "))
	p.SetLabel("source", "startup")
	if p.Get("cwd").Str == "" {
		p.SetLabel("cwd", folder(p.Get("workspace_roots").Get("0")))
	}

	switch p.Event {
	case response:
		p.Set("last_assistant_message", p.Get("text"))
	case beforeMCP, afterMCP:
		p.SetLabel("tool_name", mcpTool(p.Label("mcp_server_name"), p.Label("tool_name")))
	}
	for _, names := range hookEvents() {
		if p.Event == names[0] {
			p.Event = names[1]
		}
	}
}

// folder reads a workspace's root, which on Windows has a slash before the drive.
func folder(root gjson.Result) string {
	if len(root.Str) > 2 && root.Str[0] == '/' && root.Str[2] == ':' {
		return root.Str[1:]
	}
	return root.Str
}

// version tells the editor's, such as 3.11.19, from the command's, such as 2026.09.10-fd3934a.
// Nothing says whether the command is interactive.
func version(full string) (number, mode string) {
	number, _, _ = strings.Cut(full, "-")
	if major, _, _ := strings.Cut(number, "."); major != "" && len(major) < len("2026") {
		mode = "editor"
	}
	return number, mode
}

// usage is that of a turn. Another hook's follow-up message adds a loop to the turn.
func usage(p dialect.Payload, h hosts.Hook) hosts.Record {
	record := dialect.Counts{
		Input: p.Get("input_tokens"), CacheRead: p.Get("cache_read_tokens"), CacheWrite: p.Get("cache_write_tokens"),
		Output: p.Get("output_tokens"),
	}.Record(dialect.At(h), "", h.Session+"/"+h.Turn+"/"+strconv.FormatInt(p.Get("loop_count").Int(), 10))
	if h.Turn == "" {
		record.Native = ""
	}
	return record
}

// Answer words a verdict. Cursor accepts "ask" for a tool, and then runs it.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	if !dialect.Refuses(h, v) {
		return dialect.Logged(h, v)
	}
	reason := dialect.Reason(v)
	reply := map[string]any{"continue": false, "user_message": reason}
	if h.Moment == hosts.BeforeTool {
		reply = map[string]any{"permission": "deny", "user_message": reason, "agent_message": reason}
	}
	text, _ := json.Marshal(reply) // strings and a bool cannot fail
	return hosts.Output{Stdout: append(text, '\n')}
}

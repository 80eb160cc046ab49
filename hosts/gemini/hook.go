package gemini

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// hookEvents lists the events that get a hook, each with its name in the common dialect.
func hookEvents() [][2]string {
	return [][2]string{
		{"SessionStart", dialect.SessionStart},
		{"BeforeAgent", dialect.UserPromptSubmit},
		{"BeforeTool", dialect.PreToolUse},
		{"AfterTool", dialect.PostToolUse},
		{"AfterAgent", dialect.Stop},
		{"SessionEnd", dialect.SessionEnd},
	}
}

// Decode reads a hook's payload.
func (host Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	name := p.Event
	for _, names := range hookEvents() {
		if names[0] == name {
			p.Event = names[1]
		}
	}
	h, err := p.Hook(func(tool string, input []byte) event.Call {
		call := host.Describe(tool, input)
		if mcp := p.Get("mcp_context"); mcp.IsObject() { // a server's name may hold an underscore
			call.Server = cmp.Or(hosts.Label(mcp.Get("server_name")), call.Server)
			call.Target = cmp.Or(hosts.Label(mcp.Get("tool_name")), call.Target)
			if !hosts.IsAgent(mcp.Get("command").Str) {
				call.Server = hosts.Foreign(call.Server)
			}
		}
		return call
	})
	h.Name, h.Result = name, p.Event == dialect.PostToolUse
	if h.Moment == hosts.Ending && h.Session != "" { // a terminal that closes fires it several times at once
		if second, _, ok := strings.Cut(p.Label("timestamp"), "."); ok {
			h.Records[0].Native = h.Session + "/" + second
		}
	}
	if h.Result {
		e, response := &h.Records[0].Event, p.Get("tool_response")
		told := response.Get("llmContent")
		e.Tool.Failed = response.Get("error").IsObject() || e.Tool.Kind == event.Shell && exitedBadly(told)
		if e.Content != nil && told.Exists() { // the rest is a second copy, for the screen
			e.Content.Output = []byte(response.Get("{llmContent,error}").Raw)
		}
	}
	return h, err
}

// exitedBadly reads the few lines that follow a command's output, which name its
// exit code unless that is zero.
func exitedBadly(told gjson.Result) bool {
	const label, trailer = "\nExit Code: ", 4
	i := strings.LastIndex(told.Str, label)
	if i < 0 {
		return false
	}
	rest := told.Str[i+len(label):]
	return !strings.HasPrefix(rest, "0") && strings.Count(rest, "\n") <= trailer
}

// Answer words a verdict. It never asks: Gemini CLI would then offer the person a
// call that its own policy denies.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	reply := dialect.Word(h, v)
	if dialect.Refuses(h, v) {
		reply = dialect.Reply{Decision: "deny", Reason: dialect.Reason(v)}
	}
	if v.Stop && (h.Result || h.Moment == hosts.BeforeTool) {
		reply = reply.Ending(v)
	}
	return reply.Output()
}

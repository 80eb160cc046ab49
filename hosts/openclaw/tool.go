package openclaw

import (
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

const (
	// dispatcher is the tool through which a model calls those that it had to search for.
	dispatcher = "tool_call"
	// mcpJoint is between a server's name and its tool's.
	mcpJoint = "__"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := dialect.Unmentioned(shape(tool).Describe(tool, input))
	switch server, target, joined := strings.Cut(tool, mcpJoint); {
	case joined && call.Server == "":
		call.Kind, call.Server, call.Target = event.MCP, server, target
	case tool == "apply_patch":
		call.Paths = dialect.PatchPaths(gjson.GetBytes(input, "input").Str)
		call.Unreadable = call.Unreadable || len(call.Paths) == 0
	case call.Kind == event.Read || call.Kind == event.Write:
		call.Unreadable = call.Unreadable || len(call.Paths) == 0
	case call.Kind == event.Shell && runtime.GOOS == "windows":
		call.Dialect = "powershell"
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "exec", "bash":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "read":
		return dialect.Shape{Kind: event.Read}
	case "write", "edit", "apply_patch":
		return dialect.Shape{Kind: event.Write}
	case "pdf":
		return dialect.Shape{Kind: event.Other, Path: "pdf"}
	case "web_fetch":
		return dialect.Shape{Kind: event.Fetch, Needs: "url"}
	case "web_search", "x_search", "browser":
		return dialect.Shape{Kind: event.Fetch}
	case "sessions_spawn":
		return dialect.Shape{Kind: event.Subagent, Target: "agentId"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

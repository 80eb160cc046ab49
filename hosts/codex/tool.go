package codex

import (
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// The names that hooks give to every way of running a command and of editing files.
const (
	shellTool = "Bash"
	patchTool = "apply_patch"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	switch tool {
	case patchTool:
		call.Paths = dialect.PatchPaths(gjson.GetBytes(input, "command").Str)
		call.Unreadable = call.Unreadable || len(call.Paths) == 0
	case shellTool:
		if runtime.GOOS == "windows" {
			call.Dialect = "powershell"
		}
		// Codex applies a patch itself when a command hands one to apply_patch.
		if strings.Contains(call.Script, "*** Begin Patch") {
			call.Paths = append(call.Paths, dialect.PatchPaths(call.Script)...)
		}
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case shellTool:
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case patchTool:
		return dialect.Shape{Kind: event.Write, Needs: "command"}
	case "view_image":
		return dialect.Shape{Kind: event.Read, Needs: "path"}
	case "web_search":
		return dialect.Shape{Kind: event.Fetch}
	case "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource":
		return dialect.Shape{Kind: event.MCP, Server: "server"}
	case "spawn_agent", "collaborationspawn_agent": // a namespace is joined on with nothing between
		return dialect.Shape{Kind: event.Subagent, Target: "agent_type"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

// mcpTool returns the name that hooks give to a server's tool.
func mcpTool(server, tool string) string {
	if shape(tool).Kind == event.MCP {
		return tool
	}
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, "mcp__"+server+"__"+tool)
}

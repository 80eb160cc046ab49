package cursor

import (
	"runtime"
	"strings"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// mcpPrefix starts the name of an MCP tool whose server Cursor does not tell.
const mcpPrefix = "MCP:"

func mcpTool(server, tool string) string {
	if server == "" {
		return mcpPrefix + tool
	}
	return "mcp__" + server + "__" + tool
}

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	if name, isMCP := strings.CutPrefix(tool, mcpPrefix); isMCP {
		call.Kind, call.Target = event.MCP, name
	}
	switch {
	case call.Kind == event.Shell && runtime.GOOS == "windows":
		call.Dialect = "powershell"
	case call.Kind == event.Write || tool == "Read": // the documents do not name the argument with the path
		call.Unreadable = call.Unreadable || len(call.Paths) == 0
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "Shell":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "Read", "List", "ReadLints":
		return dialect.Shape{Kind: event.Read, Path: "target_file"}
	case "Grep":
		return dialect.Shape{Kind: event.Read, Path: "glob"}
	case "Glob":
		return dialect.Shape{Kind: event.Read, Path: "glob_pattern"}
	case "Write", "Edit", "StrReplace", "Delete":
		return dialect.Shape{Kind: event.Write, Path: "target_file"}
	case "WebFetch", "Fetch", "WebSearch":
		return dialect.Shape{Kind: event.Fetch}
	case "ListMcpResources", "FetchMcpResource":
		return dialect.Shape{Kind: event.MCP, Server: "server"}
	case "Task":
		return dialect.Shape{Kind: event.Subagent, Target: "subagent_type"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

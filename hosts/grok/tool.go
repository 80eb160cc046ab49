package grok

import (
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	if server, name, isMCP := strings.Cut(tool, "__"); isMCP {
		call.Kind, call.Server, call.Target = event.MCP, server, name
	}
	if tool == "apply_patch" {
		call.Paths = dialect.PatchPaths(gjson.GetBytes(input, "patch").Str)
	}
	// Each of Grok's sets of tools has its own name for the path.
	call.Unreadable = call.Unreadable || call.Kind == event.Write && len(call.Paths) == 0
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "run_terminal_command", "run_terminal_cmd", "bash", "monitor":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "read_file", "hashline_read", "read", "lsp":
		return dialect.Shape{Kind: event.Read, Path: "target_file"}
	case "list_dir":
		return dialect.Shape{Kind: event.Read, Path: "target_directory"}
	case "grep", "hashline_grep", "grep_files":
		return dialect.Shape{Kind: event.Read, Path: "glob"}
	case "glob":
		return dialect.Shape{Kind: event.Read, Path: "pattern"}
	case "search_replace", "hashline_edit", "write", "edit", "apply_patch":
		return dialect.Shape{Kind: event.Write, Path: "target_file"}
	case "web_fetch":
		return dialect.Shape{Kind: event.Fetch, Needs: "url"}
	case "web_search":
		return dialect.Shape{Kind: event.Fetch}
	case "skill":
		return dialect.Shape{Kind: event.Skill, Needs: "name", Target: "name"}
	case "spawn_subagent", "task":
		return dialect.Shape{Kind: event.Subagent, Target: "subagent_type"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

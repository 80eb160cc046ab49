package copilot

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	arguments := gjson.ParseBytes(input)
	call := shape(tool).Describe(tool, input)
	switch hyphen := strings.LastIndex(tool, "-"); {
	case hyphen > 0: // none of the host's own tools has one
		call.Kind, call.Server, call.Target = event.MCP, tool[:hyphen], tool[hyphen+1:]
	case strings.HasSuffix(tool, "powershell") || tool == "Bash" && runtime.GOOS == "windows":
		call.Dialect = "powershell"
	case tool == "str_replace_editor" && arguments.Get("command").Str == "view":
		call.Kind = event.Read
	case call.Kind == event.Write:
		patch := cmp.Or(arguments.Str, arguments.Get("input").Str, arguments.Get("patch").Str)
		call.Paths = append(call.Paths, dialect.PatchPaths(patch)...)
		call.Unreadable = call.Unreadable || len(call.Paths) == 0
	}
	return call
}

// shape knows the names that a hook of Claude Code's is given too. The arguments stay the same.
func shape(tool string) dialect.Shape {
	switch tool {
	case "bash", "powershell", "Bash":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "write_bash", "write_powershell": // types into a shell that is running
		return dialect.Shape{Kind: event.Shell, Script: "input"}
	case "view", "Read":
		return dialect.Shape{Kind: event.Read, Needs: "path"}
	case "glob", "Glob":
		return dialect.Shape{Kind: event.Read, Needs: "pattern", Path: "pattern"}
	case "grep", "rg", "Grep":
		return dialect.Shape{Kind: event.Read, Needs: "pattern", Path: "glob"}
	case "create", "edit", "str_replace_editor", "apply_patch", "Write", "Edit":
		return dialect.Shape{Kind: event.Write}
	case "web_fetch", "WebFetch":
		return dialect.Shape{Kind: event.Fetch, Needs: "url"}
	case "web_search", "WebSearch":
		return dialect.Shape{Kind: event.Fetch}
	case "skill":
		return dialect.Shape{Kind: event.Skill, Needs: "skill", Target: "skill"}
	case "task", "Agent":
		return dialect.Shape{Kind: event.Subagent, Target: "agent_type"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

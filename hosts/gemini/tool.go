package gemini

import (
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := dialect.Unmentioned(shape(tool).Describe(tool, input))
	switch name, mcp := strings.CutPrefix(tool, "mcp_"); {
	case mcp:
		call.Kind = event.MCP
		call.Server, call.Target, _ = strings.Cut(name, "_")
	case call.Kind == event.Shell && runtime.GOOS == "windows":
		call.Dialect = "powershell"
	case tool == "glob" || tool == "grep_search":
		if folder := gjson.GetBytes(input, "dir_path").Str; folder != "" {
			call.Paths = append(call.Paths, folder)
		}
	case tool == "web_fetch": // it fetches every address in a sentence
		for word := range strings.FieldsSeq(gjson.GetBytes(input, "prompt").Str) {
			if strings.Contains(word, "://") {
				call.URLs = append(call.URLs, word)
			}
		}
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "run_shell_command":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "read_file":
		return dialect.Shape{Kind: event.Read, Needs: "file_path"}
	case "read_many_files":
		return dialect.Shape{Kind: event.Read, Path: "include"}
	case "list_directory":
		return dialect.Shape{Kind: event.Read, Needs: "dir_path", Path: "dir_path"}
	case "glob":
		return dialect.Shape{Kind: event.Read, Needs: "pattern", Path: "pattern"}
	case "grep_search":
		return dialect.Shape{Kind: event.Read, Needs: "pattern", Path: "include_pattern"}
	case "write_file", "replace":
		return dialect.Shape{Kind: event.Write, Needs: "file_path"}
	case "web_fetch", "google_web_search":
		return dialect.Shape{Kind: event.Fetch}
	case "list_mcp_resources", "read_mcp_resource":
		return dialect.Shape{Kind: event.MCP, Server: "serverName"}
	case "activate_skill":
		return dialect.Shape{Kind: event.Skill, Needs: "name", Target: "name"}
	case "invoke_agent":
		return dialect.Shape{Kind: event.Subagent, Target: "agent_name"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

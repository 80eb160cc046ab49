package vscode

import (
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	switch tool {
	case "apply_patch":
		call.Paths = dialect.PatchPaths(gjson.GetBytes(input, "input").Str)
	case "multi_replace_string_in_file":
		for _, path := range gjson.GetBytes(input, "replacements.#.filePath").Array() {
			call.Paths = append(call.Paths, path.Str)
		}
	case "create_and_run_task":
		call.Script = gjson.GetBytes(input, "task.command").Str
		call.Unreadable = call.Unreadable || call.Script == ""
		for _, arg := range gjson.GetBytes(input, "task.args").Array() {
			call.Script += " " + arg.Str
		}
	}
	switch name, mcp := strings.CutPrefix(tool, "mcp_"); {
	case mcp:
		call.Kind = event.MCP
		call.Server, call.Target, _ = strings.Cut(name, "_")
	case call.Kind == event.Write && len(call.Paths) == 0:
		call.Unreadable = true
	case call.Kind == event.Shell && runtime.GOOS == "windows":
		call.Dialect = "powershell"
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "run_in_terminal", "send_to_terminal":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "create_and_run_task":
		return dialect.Shape{Kind: event.Shell}
	case "read_file", "view_image", "read_notebook_cell_output", "copilot_getNotebookSummary":
		return dialect.Shape{Kind: event.Read, Needs: "filePath"}
	case "list_dir":
		return dialect.Shape{Kind: event.Read, Needs: "path"}
	case "file_search":
		return dialect.Shape{Kind: event.Read, Path: "query"}
	case "grep_search":
		return dialect.Shape{Kind: event.Read, Path: "includePattern"}
	case "semantic_search", "get_errors":
		return dialect.Shape{Kind: event.Read, Path: "filePaths"}
	case "create_file", "create_directory", "insert_edit_into_file", "replace_string_in_file",
		"multi_replace_string_in_file", "apply_patch", "edit_notebook_file":
		return dialect.Shape{Kind: event.Write, Path: "dirPath"}
	case "fetch_webpage", "open_browser_page", "navigate_page":
		return dialect.Shape{Kind: event.Fetch}
	case "skill":
		return dialect.Shape{Kind: event.Skill, Target: "skill"}
	case "runSubagent", "search_subagent", "explore_subagent", "execution_subagent":
		return dialect.Shape{Kind: event.Subagent, Target: "agentName"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

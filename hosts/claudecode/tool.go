package claudecode

import (
	"cmp"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	if tool == "Monitor" && !gjson.GetBytes(input, "command").Exists() {
		return watchesSocket(tool, input)
	}
	call := shape(tool).Describe(tool, input)
	switch {
	case tool == "PowerShell":
		call.Dialect = "powershell"
	case call.Kind == event.Subagent && tool != "Workflow":
		call.Target = cmp.Or(call.Target, "general-purpose")
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "Read":
		return dialect.Shape{Kind: event.Read, Needs: "file_path"}
	case "Glob":
		return dialect.Shape{Kind: event.Read, Needs: "pattern", Path: "pattern"}
	case "Grep":
		return dialect.Shape{Kind: event.Read, Needs: "pattern", Path: "glob"}
	case "LSP":
		return dialect.Shape{Kind: event.Read}
	case "Write", "Edit":
		return dialect.Shape{Kind: event.Write, Needs: "file_path"}
	case "NotebookEdit":
		return dialect.Shape{Kind: event.Write, Needs: "notebook_path", Path: "notebook_path"}
	case "WebFetch":
		return dialect.Shape{Kind: event.Fetch, Needs: "url"}
	case "WebSearch":
		return dialect.Shape{Kind: event.Fetch}
	case "ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool":
		return dialect.Shape{Kind: event.MCP, Server: "server"}
	case "Skill":
		return dialect.Shape{Kind: event.Skill, Needs: "skill", Target: "skill"}
	case "Agent", "Task":
		return dialect.Shape{Kind: event.Subagent, Target: "subagent_type"}
	case "Workflow": // its script is JavaScript that starts subagents, whose own calls fire hooks
		return dialect.Shape{Kind: event.Subagent, Target: "name", Path: "scriptPath"}
	case "Projects":
		return dialect.Shape{Kind: event.Other, Path: "local_path"}
	case "Artifact":
		return dialect.Shape{Kind: event.Other, Path: "out_dir"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

// watchesSocket describes a Monitor that follows a WebSocket instead of a command.
func watchesSocket(tool string, input []byte) event.Call {
	call := dialect.Shape{Kind: event.Fetch}.Describe(tool, input)
	if address := gjson.GetBytes(input, "ws.url").Str; address != "" {
		call.URLs = append(call.URLs, address)
	} else {
		call.Kind, call.Unreadable = event.Shell, true
	}
	return call
}

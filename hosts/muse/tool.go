package muse

import (
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts a tool's name and arguments in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	if tool == "powershell" {
		call.Dialect = tool
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "bash", "powershell":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "read_file":
		return dialect.Shape{Kind: event.Read, Needs: "path"}
	case "search":
		return dialect.Shape{Kind: event.Read}
	case "write_file", "edit_file":
		return dialect.Shape{Kind: event.Write, Needs: "path"}
	case "web_fetch", "web_search":
		return dialect.Shape{Kind: event.Fetch}
	case "read_skill":
		return dialect.Shape{Kind: event.Skill, Target: "name"}
	case "subagent_spawn":
		return dialect.Shape{Kind: event.Subagent, Target: "subagent_type"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

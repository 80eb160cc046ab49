package pi

import (
	"net/url"
	"strings"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
)

// Describe puts one of Pi's tools in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	if name, ours := strings.CutPrefix(tool, toolPrefix); ours && memory.IsTool(name) { // as other hosts have them
		call.Kind, call.Server, call.Target = event.MCP, memory.Server, name
	}
	if tool == "powershell" {
		call.Dialect = "powershell"
	}
	// Pi opens the same file for each of these spellings, so a rule has to see that file.
	for i, path := range call.Paths {
		call.Paths[i] = strings.TrimPrefix(path, "@")
		if file, err := url.Parse(call.Paths[i]); err == nil && file.Scheme == "file" {
			call.Paths[i] = file.Path
		}
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "bash", "powershell":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "read":
		return dialect.Shape{Kind: event.Read, Needs: "path"}
	case "grep", "find", "ls":
		return dialect.Shape{Kind: event.Read}
	case "write", "edit":
		return dialect.Shape{Kind: event.Write, Needs: "path"}
	}
	return dialect.Shape{Kind: event.Other}
}

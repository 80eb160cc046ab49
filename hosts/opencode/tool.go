package opencode

import (
	"runtime"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts one of OpenCode's tools in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	switch {
	case tool == "apply_patch":
		call.Paths = dialect.PatchPaths(gjson.GetBytes(input, "patchText").Str)
		call.Unreadable = call.Unreadable || len(call.Paths) == 0
	case tool == "bash" && runtime.GOOS == "windows":
		call.Dialect = "powershell"
	}
	return call
}

func shape(tool string) dialect.Shape {
	switch tool {
	case "bash":
		return dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "read", "lsp":
		return dialect.Shape{Kind: event.Read, Needs: "filePath"}
	case "glob", "grep", "list":
		return dialect.Shape{Kind: event.Read}
	case "write", "edit":
		return dialect.Shape{Kind: event.Write, Needs: "filePath"}
	case "apply_patch":
		return dialect.Shape{Kind: event.Write, Needs: "patchText"}
	case "webfetch":
		return dialect.Shape{Kind: event.Fetch, Needs: "url"}
	case "websearch":
		return dialect.Shape{Kind: event.Fetch}
	case "skill":
		return dialect.Shape{Kind: event.Skill, Target: "name"}
	case "task":
		return dialect.Shape{Kind: event.Subagent, Target: "subagent_type"}
	case "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource":
		return dialect.Shape{Kind: event.MCP, Server: "server"}
	}
	return dialect.Shape{Kind: event.Other}
}

// qualified turns OpenCode's SERVER_TOOL into mcp__SERVER__TOOL, which can be taken apart
// without knowing the servers. The longest name that fits is the server's.
func qualified(tool string, servers gjson.Result) string {
	if shape(tool).Kind != event.Other {
		return tool
	}
	var server string
	for _, name := range servers.Array() {
		if spelled := strings.Map(inToolName, name.Str); len(spelled) > len(server) && strings.HasPrefix(tool, spelled+"_") {
			server = spelled
		}
	}
	if server == "" {
		return tool
	}
	return "mcp__" + server + "__" + tool[len(server)+1:]
}

func inToolName(r rune) rune {
	if r == '-' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return r
	}
	return '_'
}

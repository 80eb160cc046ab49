package event

import "encoding/json"

// Kind sorts the tools of all hosts by what they do.
type Kind string

// The kinds of tool.
const (
	Shell    Kind = "shell"
	Read     Kind = "read"
	Write    Kind = "write"
	Fetch    Kind = "fetch"
	MCP      Kind = "mcp"
	Skill    Kind = "skill"
	Subagent Kind = "subagent"
	Other    Kind = "other"
)

// Tool is the metadata of a tool call or result.
type Tool struct {
	Name   string `json:"name"`
	Kind   Kind   `json:"kind"`
	Call   string `json:"call,omitempty"` // the host's id, shared by a call and its result
	Failed bool   `json:"failed,omitempty"`
}

// Call is a tool's arguments in terms that hold for every host. Policy and
// redaction read it; it is content, and is never stored in this form.
type Call struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Script is the text that a Shell tool runs.
	Script string `json:"script,omitempty"`
	// Dialect is "powershell" or "cmd" when Script is not for a POSIX shell.
	Dialect string `json:"dialect,omitempty"`
	// Dir is where Script starts, as a path or a file URL, if that is not the project's folder.
	Dir string `json:"dir,omitempty"`
	// Paths are the files and folders that the arguments name, as written.
	Paths []string `json:"paths,omitempty"`
	URLs  []string `json:"urls,omitempty"`
	// Server is the MCP server of an MCP tool.
	Server string `json:"server,omitempty"`
	// Target is the MCP tool's own name, the skill or the type of subagent.
	Target string `json:"target,omitempty"`
	// Input is the arguments in the host's shape.
	Input json.RawMessage `json:"input,omitempty"`
	// Unreadable means that the arguments were cut off or have an unknown shape.
	Unreadable bool `json:"unreadable,omitempty"`
}

package dialect

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Shape says what a tool does and which of its arguments tell how. Paths, URLs and a
// command's folder need no mention where they go by their usual names, in MCP tools too.
type Shape struct {
	Kind event.Kind
	// Needs is a string argument without which the call cannot be judged.
	Needs string

	Script, Path, Server, Target string // the arguments that hold these parts of a Call
}

// Describe reads a call's arguments. Call.Input stays empty unless they are JSON.
func (s Shape) Describe(tool string, input []byte) event.Call {
	call := event.Call{Name: tool, Kind: s.Kind}
	if name, ok := strings.CutPrefix(tool, "mcp__"); ok {
		call.Kind = event.MCP
		call.Server, call.Target, _ = strings.Cut(name, "__")
	}
	text := string(input)
	if hosts.WellFormed(text) {
		call.Input = input
	} else {
		text = strings.TrimRight(text, `\`) + `"` // so that policy sees the start of a string that was cut off
	}

	satisfied := s.Needs == ""
	if arguments := gjson.Parse(text); arguments.IsObject() {
		for key, value := range arguments.ForEach {
			satisfied = satisfied || key.Str == s.Needs && value.Type == gjson.String
			s.take(&call, key.Str, value)
		}
	}
	call.Unreadable = tool == "" || call.Input == nil || !satisfied
	return call
}

func (s Shape) take(call *event.Call, key string, value gjson.Result) {
	switch key {
	case "": // would match every part that the shape leaves unset
	case s.Script:
		call.Script = value.Str
	case s.Server:
		call.Server = value.Str
	case s.Target:
		call.Target = value.Str
	case s.Path, "path", "paths", "file_path", "file_paths", "filePath", "filename", "directory":
		call.Paths = append(call.Paths, texts(value)...)
	case "cwd", "workdir", "dir_path", "working_directory":
		if s.Kind == event.Shell {
			call.Dir = value.Str
		}
	case "url", "urls", "uri":
		for _, address := range texts(value) {
			call.URLs = append(call.URLs, address)
			if file, err := url.Parse(address); err == nil && file.Scheme == "file" && file.Path != "" {
				call.Paths = append(call.Paths, file.Path)
			}
		}
	}
}

// Unmentioned adds each path that starts with @ without it, for a host that opens either.
func Unmentioned(call event.Call) event.Call {
	for _, path := range call.Paths {
		if bare, mentioned := strings.CutPrefix(path, "@"); mentioned {
			call.Paths = append(call.Paths, bare)
		}
	}
	return call
}

// texts returns a string, or the strings in an array.
func texts(value gjson.Result) []string {
	var all []string
	for _, item := range value.ForEach {
		if item.Str != "" && !value.IsObject() {
			all = append(all, item.Str)
		}
	}
	return all
}

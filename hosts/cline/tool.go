package cline

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// Describe puts a tool's name and arguments in common terms. Cline forgives a model
// much: one item for a list, a bare string, another key. So does this. The
// extension passes a list as its JSON text.
func (Host) Describe(tool string, input []byte) event.Call {
	call := shape(tool).Describe(tool, input)
	var arguments gjson.Result
	if call.Input != nil {
		arguments = gjson.ParseBytes(input)
	}
	switch tool {
	case "run_commands":
		call.Script = oneScript(commands(arguments))
	case "read_files":
		call.Paths = leaves(arguments, "files", "paths", "file_paths", "path", "file_path", "filePath")
	case "fetch_web_content":
		call.URLs = leaves(arguments, "requests", "url")
	case "apply_patch":
		call.Paths = dialect.PatchPaths(cmp.Or(arguments.Str, arguments.Get("input").Str))
	default:
		if server, target, joined := strings.Cut(tool, "__"); joined && call.Server == "" {
			call.Kind, call.Server, call.Target = event.MCP, server, target
		}
	}
	if call.Kind == event.Shell && runtime.GOOS == "windows" {
		call.Dialect = "powershell"
	}
	needsPath := call.Kind == event.Write || tool == "read_files"
	call.Unreadable = call.Unreadable || call.Kind == event.Shell && call.Script == "" || needsPath && len(call.Paths) == 0
	return call
}

// shape also knows the tools of the extension's older build, which come last in each case.
func shape(tool string) dialect.Shape {
	switch tool {
	case "run_commands", "execute_command":
		return dialect.Shape{Kind: event.Shell, Script: "command"}
	case "read_files", "search_codebase", "read_file", "search_files", "list_files", "list_code_definition_names":
		return dialect.Shape{Kind: event.Read}
	case "editor", "apply_patch", "write_to_file", "replace_in_file", "new_rule":
		return dialect.Shape{Kind: event.Write, Path: "absolutePath"}
	case "fetch_web_content", "web_fetch", "web_search", "browser_action":
		return dialect.Shape{Kind: event.Fetch}
	case "skills":
		return dialect.Shape{Kind: event.Skill, Target: "skill"}
	case "use_skill":
		return dialect.Shape{Kind: event.Skill, Target: "skill_name"}
	case "spawn_agent", "team_spawn_teammate", "use_subagents":
		return dialect.Shape{Kind: event.Subagent}
	case "use_mcp_tool", "access_mcp_resource":
		return dialect.Shape{Kind: event.MCP, Server: "server_name", Target: "tool_name"}
	default:
		return dialect.Shape{Kind: event.Other}
	}
}

// leaves returns the strings that lists, and the named keys of objects, lead to.
func leaves(value gjson.Result, keys ...string) []string {
	var all []string
	switch value = dialect.Unquoted(value); {
	case value.IsArray():
		for _, item := range value.Array() {
			all = append(all, leaves(item, keys...)...)
		}
	case value.IsObject():
		for _, key := range keys {
			all = append(all, leaves(value.Get(key), keys...)...)
		}
	case value.Str != "":
		all = append(all, value.Str)
	}
	return all
}

// commands returns a line for each command. One that comes with a list of arguments is run without a shell.
func commands(value gjson.Result) []string {
	var lines []string
	switch value = dialect.Unquoted(value); {
	case value.IsArray():
		for _, item := range value.Array() {
			lines = append(lines, commands(item)...)
		}
	case value.IsObject():
		program, args := value.Get("command"), dialect.Unquoted(value.Get("args")).Array()
		if lines = leaves(program); len(args) > 0 {
			words := []string{quote(program.Str)}
			for _, arg := range args {
				words = append(words, quote(arg.String()))
			}
			lines = []string{strings.Join(words, " ")}
		}
		lines = append(append(lines, commands(value.Get("commands"))...), commands(value.Get("cmd"))...)
	case value.Str != "":
		lines = append(lines, value.Str)
	}
	return lines
}

// oneScript gives each of several commands a shell of its own, as Cline does, so that
// an open quote or a cd in one cannot change how the next is read.
func oneScript(lines []string) string {
	if len(lines) > 1 && runtime.GOOS != "windows" {
		for i, line := range lines {
			lines[i] = "bash -c " + quote(line)
		}
	}
	return strings.Join(lines, "\n")
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // it fails only for a null byte, with which nothing runs
	return quoted
}

// Package vscode is the adapter for the agent in VS Code's chat, with the Local
// harness. It is built from VS Code's documents and source.
//
// Its hooks are a file in ~/.copilot/hooks, which Copilot CLI reads too; the payload
// tells which of the two ran one. Its profile is the editor's data folder, where
// transcripts are. Those are in Copilot CLI's format, and give replies but no usage.
package vscode

import (
	"runtime"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Host is the adapter.
type Host struct{}

// Spec describes VS Code.
func (Host) Spec() hosts.Spec {
	profile, parent := ".config/Code", "XDG_CONFIG_HOME"
	switch runtime.GOOS {
	case "darwin":
		profile, parent = "Library/Application Support/Code", ""
	case "windows":
		profile, parent = "AppData/Roaming/Code", ""
	}
	layout := func(path, manifest string) hosts.Layout {
		return hosts.Layout{Name: "desktop", Below: hosts.InApplications, Path: path, Manifest: manifest + "package.json"}
	}
	return hosts.Spec{
		Name:  "vscode",
		Title: "VS Code",
		Program: hosts.Program{
			Command: "code",
			Editor:  true,
			Layouts: []hosts.Layout{
				layout("Visual Studio Code.app/Contents/Resources/app/bin/code", "../"),
				layout("code/bin/code", "../resources/app/"),
				layout("Microsoft VS Code/Code", "resources/app/"),
			},
		},
		ProfileDir: profile,
		ParentVar:  parent,
		Asks:       true,
		Sources: map[event.Type]hosts.Source{
			event.SessionStart: hosts.FromHook,
			event.Prompt:       hosts.FromHook,
			event.Reply:        hosts.FromTranscript,
			event.ToolCall:     hosts.FromHook,
			event.ToolResult:   hosts.FromHook,
			event.Compaction:   hosts.FromHook,
		},
		Can:       hosts.Abilities{BlockPrompt: true, DenyTool: true, StopTurn: true, Warn: true},
		Modes:     []hosts.Mode{{Name: "editor", Evidence: hosts.Documented}},
		SwitchOff: "An account can switch hooks off in its settings, which is reported, or in a workspace's.",
		Limits: []string{
			"VS Code records no usage, so each response is a gap. A budget can block its prompts, but they do not count.",
			"A tool that fails has no result, only a gap. A session has no end, and a compaction no summary.",
			"Replies are not captured in a window with no folder open, or under --user-data-dir.",
			"A subagent's tool calls are judged, but appear as its parent's.",
			"An MCP server whose name is long or has an underscore is not recognized; match the tool's whole name.",
			"A remote window needs Halofy on the remote machine. Inline suggestions fire no hook.",
			"On Windows, a group policy that switches hooks off is not detected.",
		},
	}
}

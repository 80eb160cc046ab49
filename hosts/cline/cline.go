// Package cline is the adapter for Cline: its command-line program, and its editor extension.
//
// The two share a profile and their tools, and little else. The program loads a
// plugin (plugin.js, read by hook.go), because its hook files never see a prompt
// or token usage. The extension runs hook files from the person's documents
// (setup_editor.go, read by hook_editor.go). The program runs those files too, and
// they are then silent, so that each event counts once.
package cline

import (
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

const (
	editorMode  = "editor"
	extensionID = "saoudrizwan.claude-dev"
)

// Host is the adapter.
type Host struct{}

// Spec describes Cline.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:     "cline",
		Title:    "Cline",
		Reviewed: []string{"3.0.65"},
		Program: hosts.Program{
			Command: "cline",
			Package: "cline",
			Layouts: []hosts.Layout{
				{Name: "npm", Below: hosts.InHome, Path: "node_modules/@cline/cli-*/bin/cline", Manifest: "../package.json"},
			},
		},
		ProfileDir: ".cline",
		ProfileVar: "CLINE_DIR",
		Sources: map[event.Type]hosts.Source{
			event.SessionStart: hosts.FromHook,
			event.Prompt:       hosts.FromHook,
			event.Reply:        hosts.FromHook,
			event.ToolCall:     hosts.FromHook,
			event.ToolResult:   hosts.FromHook,
			event.Usage:        hosts.FromHook,
			event.Compaction:   hosts.FromHook,
		},
		Can: hosts.Abilities{BlockPrompt: true, DenyTool: true, StopTurn: true, Failures: true, Subagents: true},
		Modes: []hosts.Mode{
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "interactive", Evidence: hosts.Documented},
			{Name: editorMode, Evidence: hosts.Documented},
		},
		SwitchOff: "It has no machine-wide settings: an account can disable the plugin or the extension's hooks, " +
			"or choose another profile.",
		Limits: []string{
			"No warning can be shown, and the end of a session is not reported.",
			"The program does not tell a headless run from an interactive one.",
			"Cline goes on without a plugin that takes over 4 seconds to load, and notes that only in its log.",
			"A tool call that Halofy has not judged within Cline's limit of 3 seconds is denied, and can be tried again.",
			"A blocked prompt stays in the conversation, and goes to the model with the next one that is allowed.",
			"The token usage of a compaction is a gap, and one that only drops messages is not recorded.",
			"In the editor, token usage is a gap and so counts against no budget, and only a turn's last reply is captured.",
			"In the editor, denying a tool ends the turn, and a structured result arrives as a placeholder.",
			"The editor runs one hook file for each event, so one that is someone else's keeps Halofy's from being installed.",
		},
	}
}

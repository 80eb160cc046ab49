// Package copilot is the adapter for GitHub's Copilot CLI.
//
// Hooks are in a file of their own: in policy.d for every account, where nothing
// can switch them off, or else in the profile. They tell of prompts, tools and a
// session's bounds. Replies, usage and compaction are read from the transcript,
// which may not exist until after the session's last hook.
//
// VS Code runs the hooks in that profile too, and Copilot CLI runs those written for
// VS Code and for a project's Claude Code. sender.go tells from a payload who sent
// it. What the two products share is exported from here for hosts/vscode.
package copilot

import (
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

const versionVar = "COPILOT_CLI_BINARY_VERSION"

// Host is the adapter.
type Host struct{}

// Spec describes Copilot CLI.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:     "copilot-cli",
		Title:    "Copilot CLI",
		Reviewed: []string{"1.0.102"},
		Program: hosts.Program{
			Command: "copilot",
			Package: "@github/copilot",
			Layouts: []hosts.Layout{
				{Name: "homebrew", Below: hosts.InHomebrew, Path: "Caskroom/copilot-cli/{version}/copilot"},
			},
		},
		ProfileDir:    ".copilot",
		ProfileVar:    "COPILOT_HOME",
		SharedProfile: true, // with VS Code
		Vars:          []string{versionVar},
		MachineWide:   true,
		Asks:          true,
		Sources:       hosts.FromHooksExcept(event.Reply, event.Usage, event.Compaction),
		Can:           hosts.Abilities{BlockPrompt: true, DenyTool: true, Warn: true, Failures: true, Subagents: true},
		Modes: []hosts.Mode{
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "interactive", Evidence: hosts.Verified},
			{Name: "editor", Evidence: hosts.Documented},
		},
		Limits: []string{
			"It was run with a provider of the person's own, not with a GitHub sign-in.",
			"No hook can end a turn. Over budget, every tool is denied and the model is asked to stop.",
			"Hooks carry no call ids, so a result is not linked to its call.",
			"An MCP tool is named SERVER-TOOL. If the tool's own name has a hyphen, a rule must match the whole name.",
			"The tool calls of a subagent's own subagents appear as a separate session.",
			"VS Code's Copilot harness runs this engine, so its sessions count here.",
		},
	}
}

// Package hermes is the adapter of Hermes Agent, built from its documents and source.
//
// Hermes loads plugin.py from the account's plugins folder. The plugin does what
// halofy-hook does, without starting a program, and holds no policy, key or dependency.
// It names an event's fields as the dialect does, and gets a plugin.Answer back.
//
// No hook of Hermes can refuse a prompt. But its llm_execution middleware wraps
// every request of a turn, and the plugin answers there in the model's place.
package hermes

import (
	"runtime"

	"halofy-agent/hosts"
)

// Host is Hermes Agent.
type Host struct{}

// Spec describes Hermes Agent.
func (Host) Spec() hosts.Spec {
	profile := ".hermes"
	if runtime.GOOS == "windows" {
		profile = `AppData\Local\hermes`
	}
	return hosts.Spec{
		Name:  "hermes",
		Title: "Hermes Agent",
		Program: hosts.Program{
			Command: "hermes",
			Layouts: []hosts.Layout{
				{Name: "native", Below: hosts.InProfile, Path: "hermes-agent/venv/bin/hermes"},
				{Name: "native", Below: hosts.InProfile, Path: "hermes-agent/venv/Scripts/hermes"},
				{Name: "homebrew", Below: hosts.InHomebrew, Path: "Cellar/hermes-agent/{version}/bin/hermes"},
			},
		},
		ProfileDir: profile,
		ProfileVar: "HERMES_HOME",
		Sources:    hosts.FromHooks(),
		Can:        hosts.Abilities{BlockPrompt: true, DenyTool: true, StopTurn: true, Failures: true, Subagents: true},
		Modes: []hosts.Mode{
			{Name: "interactive", Evidence: hosts.Documented},
			{Name: "headless", Evidence: hosts.Documented},
			{Name: "editor", Evidence: hosts.Documented},
		},
		SwitchOff: "An account can disable or delete the plugin, or use a profile that does not have it.",
		Limits: []string{
			"A prompt is refused by answering in the model's place. In a version without middleware, " +
				"or where another agent is the provider, the turn runs and only its tools are refused.",
			"A refused prompt stays in Hermes's history. It is kept out of later turns until Hermes exits, " +
				"but not out of side requests, such as for a title or a summary, which cannot be refused.",
			"Side requests' usage and compactions are captured only by versions that have hooks for them.",
			"Python that the execute_code tool runs is not read as shell commands.",
			"A subagent is archived as a session of its own.",
			"A warning goes only to Hermes's log.",
		},
	}
}

// Package kimi is the adapter of Kimi Code, built from its documents and source at version 0.38.0.
//
// Hooks are [[hooks]] tables in the account's config.toml. One key that Kimi Code does
// not know there stops it from loading the file, so ours are known by their command alone.
// They speak the dialect, with a few fields of their own (hook.go).
//
// Replies and usage are only in the transcript, as is the rest of a tool's output
// that a hook cuts off (transcript.go).
package kimi

import (
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Host is Kimi Code.
type Host struct{}

// Spec describes Kimi Code.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:  "kimi-cli",
		Title: "Kimi Code",
		Program: hosts.Program{
			Command: "kimi",
			Package: "@moonshot-ai/kimi-code",
			Layouts: []hosts.Layout{
				{Name: "native", Below: hosts.InProfile, Path: "bin/kimi"},
				{Name: "homebrew", Below: hosts.InHomebrew, Path: "Cellar/kimi-code/{version}/bin/kimi"},
			},
		},
		ProfileDir: ".kimi-code",
		ProfileVar: "KIMI_CODE_HOME",
		Sources:    hosts.FromHooksExcept(event.Reply, event.Usage),
		Can:        hosts.Abilities{BlockPrompt: true, DenyTool: true, Warn: true, Failures: true, Subagents: true},
		Modes: []hosts.Mode{
			{Name: "interactive", Evidence: hosts.Documented},
			{Name: "headless", Evidence: hosts.Documented},
		},
		SwitchOff: "An account can delete the hooks from its config.toml, or set KIMI_CODE_HOME to a folder without them.",
		Limits: []string{
			"A hook gets only the first 2,000 characters of a tool's output, which are archived with the cause \"cut\". " +
				"The whole follows as a second result if the transcript gives call and result in one reading; " +
				"otherwise a gap does.",
			"A turn cannot be ended from a hook: once a budget is spent, its tools and the next prompt are refused.",
			"Turns that Kimi Code starts itself, such as scheduled ones, fire no prompt hook.",
			"A warning is shown only at a prompt, and the model reads it too.",
			"Usage names no provider, since any model name can be set up to lead to any endpoint.",
			"A subagent's tool calls are judged and archived as the session's own.",
			"A hook that fails or times out lets the action run.",
		},
	}
}

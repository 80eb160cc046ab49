// Package grok is the adapter for xAI's Grok Build. It is built from the source of
// 1.0.6, and has not been run against the program.
//
// Grok hands each hook's command to a shell. An account's hooks are a file of ours
// in its hooks folder, and machine-wide ones are in requirements.toml. Hooks tell of
// prompts, tools and a session's bounds. Replies and usage are read from the session's
// updates, because hooks have only a turn's last reply, clipped, and no usage.
//
// Grok also loads the hooks of Claude Code and Cursor, and sends them its own
// payload, which hookEventName gives away.
package grok

import (
	"runtime"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Host is the adapter.
type Host struct{}

// Spec describes Grok.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:  "grok",
		Title: "Grok",
		Program: hosts.Program{
			Command: "grok",
			Package: "@xai-official/grok",
			Layouts: []hosts.Layout{
				{Name: "native", Below: hosts.InProfile, Path: "downloads/grok-{version}-*"},
				{Name: "native", Below: hosts.InProfile, Path: "bin/grok-{version}"},
				{Name: "native", Below: hosts.InProfile, Path: "downloads/grok-*"}, // until its first update
			},
		},
		ProfileDir:  ".grok",
		ProfileVar:  "GROK_HOME",
		MachineWide: runtime.GOOS != "windows",
		Sources:     hosts.FromHooksExcept(event.Reply, event.Usage),
		Can:         hosts.Abilities{DenyTool: true, Failures: true, Subagents: true},
		Modes: []hosts.Mode{
			{Name: "interactive", Evidence: hosts.Documented},
			{Name: "headless", Evidence: hosts.Documented},
		},
		SwitchOff: "Its /hooks screen switches off any hook, a machine-wide one too. Doctor reports that.",
		Limits: []string{
			"Grok 1.0.6 ignores the refusal of a prompt, so a budget only denies its tools. Later releases are said to obey.",
			"A tool's arguments or result over 128 KiB arrive cut off and leave a gap; such a call is judged as unreadable.",
			"Usage is one total for each turn and model, with its subagents'. If Grok calls it incomplete, a gap says so.",
			"A subagent is a session of its own. `halofy-agent usage --history`, but not the server, counts it twice.",
			"A warning is not shown, a rule that asks for approval denies, and a compaction has no summary.",
			"Windows has no machine-wide settings, so there the hooks are in each account's profile.",
		},
	}
}

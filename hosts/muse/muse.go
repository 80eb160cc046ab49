// Package muse is the adapter for Meta's Muse Code. It is built from the documents
// of 1.3.0 and from reports on 1.4, and has not been run against the program.
//
// Hooks are entries in the profile's settings.json, and the source of everything.
// Muse hands each command to the account's shell, with almost no environment. It
// discards a reply with one key that the event does not take, and the action then
// runs. The one file that managed_hooks_path names is left to whoever has it: that
// setting is the account's own, so hooks there would be no safer.
package muse

import "halofy-agent/hosts"

// Host is the adapter.
type Host struct{}

// Spec describes Muse Code.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:  "muse",
		Title: "Muse Code",
		Program: hosts.Program{
			Command:  "muse",
			NeverRun: true, // its launcher updates it
			Layouts: []hosts.Layout{
				{Name: "native", Below: hosts.InHome, Path: ".local/bin/muse", Manifest: ".muse-version"},
				{Name: "native", Below: hosts.InHome, Path: ".local/bin/muse-bin-{version}*"},
				{Name: "native", Below: hosts.InApplications, Path: "muse/muse-bin-{version}*"},
			},
		},
		ProfileDir: ".config/muse",
		ParentVar:  "XDG_CONFIG_HOME",
		Asks:       true,
		Sources:    hosts.FromHooks(),
		Can: hosts.Abilities{
			BlockPrompt: true, DenyTool: true, StopTurn: true, Warn: true, Failures: true, Subagents: true,
		},
		Modes: []hosts.Mode{
			{Name: "interactive", Evidence: hosts.Documented},
			{Name: "headless", Evidence: hosts.Documented},
		},
		SwitchOff: "Its hooks are in the account's own settings, which the account can edit or move. Edits are repaired.",
		Limits: []string{
			"Muse Code starts no hook for a payload over 256 KiB: that prompt or tool call is neither judged nor captured.",
			"Only the last reply of each turn is captured, and a compaction has no summary.",
			"Usage is one total for each turn. A subagent or a reminder is a session of its own, not linked to its parent.",
			"Hooks are not told which profile is in use, so a copy of a connected profile counts as that profile.",
			"New or repaired hooks apply from the next session. The end of a session may be missed.",
		},
	}
}

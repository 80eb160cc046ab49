// Package cursor is the adapter for Cursor: the editor, and the cursor-agent command.
// It is built from Cursor's documents, and has not been run against either.
//
// Both read hooks.json, from the profile and from a machine-wide folder, and hand
// each hook's command to a shell. Hooks are the source of everything, since the
// transcript has no usage. Cursor also runs the hooks in Claude Code's settings,
// with its own payload, which cursor_version gives away.
//
// No objection is no output. Cursor takes that for a failed hook and goes on to its
// own approval, whereas it blocks a tool on any reply without a permission, and
// does not say whether "allow" skips the person. So no entry sets failClosed.
package cursor

import "halofy-agent/hosts"

// Host is the adapter.
type Host struct{}

// Spec describes Cursor.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:        "cursor",
		Title:       "Cursor",
		Program:     hosts.Program{Command: "cursor", Editor: true, Layouts: layouts()},
		ProfileDir:  ".cursor",
		MachineWide: true,
		Sources:     hosts.FromHooks(),
		Can:         hosts.Abilities{BlockPrompt: true, DenyTool: true, Failures: true},
		Modes: []hosts.Mode{
			{Name: "editor", Evidence: hosts.Documented},
			{Name: "interactive", Evidence: hosts.Documented},
			{Name: "headless", Evidence: hosts.Documented},
		},
		Limits: []string{
			"`cursor-agent -p` is reported to fire no hook for its prompt, reply or usage, so only its tools are governed.",
			"Usage is one total for each turn, from fields that Cursor does not document; a turn without them leaves a gap.",
			"A warning reaches only Cursor's log of hooks, and a rule that asks for approval denies.",
			"A turn that passes a budget cannot be ended, but its tools are denied.",
			"A subagent is not linked to its parent, and a compaction has no summary.",
			"Tab completions and cloud agents are not governed.",
			"Silent hooks are not reported for a running Cursor, since an editor is often open with no agent at work.",
		},
	}
}

func layouts() []hosts.Layout {
	const apps, cli = hosts.InApplications, "cursor-agent/versions/{version}*/"
	return []hosts.Layout{
		{Name: "editor", Below: apps, Path: "Cursor.app/Contents/MacOS/Cursor", Manifest: "../Resources/app/package.json"},
		{Name: "editor", Below: apps, Path: "cursor/cursor", Manifest: "resources/app/package.json"},
		{Name: "editor", Below: apps, Path: "cursor/bin/cursor", Manifest: "../resources/app/package.json"},
		{Name: "editor", Below: apps, Path: "Cursor.app/Contents/Resources/app/bin/*", Manifest: "../package.json"},
		{Name: "editor", Below: apps, Path: "cursor/resources/app/bin/cursor", Manifest: "../package.json"},
		{Name: "appimage", Below: apps, Path: "Cursor-{version}-*.AppImage"},
		{Name: "native", Below: hosts.InHome, Path: ".local/share/" + cli + "cursor-agent"},
		{Name: "native", Below: hosts.InHome, Path: ".local/share/" + cli + "index.js"}, // what its process runs
		{Name: "native", Below: apps, Path: cli + "cursor-agent"},
	}
}

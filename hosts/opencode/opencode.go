// Package opencode is the adapter for OpenCode.
//
// For one account, the plugin is a file in the profile's plugins folder. The
// account's opencode.json, which OpenCode itself rewrites, is left alone. For the
// whole machine, the plugin lies beside the managed opencode.json, which names it.
// If the plugin goes missing, OpenCode runs on without it.
//
// Everything is captured from the plugin's hooks and OpenCode's event bus, which
// plugin.js relays. A subagent is a session of its own to OpenCode; here it is an
// agent of the session that the person started.
package opencode

import "halofy-agent/hosts"

// Host is the adapter.
type Host struct{}

// Spec describes OpenCode.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:     "opencode",
		Title:    "OpenCode",
		Reviewed: []string{"1.18.34"},
		Program: hosts.Program{
			Command: "opencode",
			Package: "opencode-ai",
			Layouts: []hosts.Layout{
				{Name: "native", Below: hosts.InHome, Path: ".opencode/bin/opencode"},
				{Name: "homebrew", Below: hosts.InHomebrew, Path: "Cellar/opencode/{version}/bin/opencode"},
				{Name: "npm", Below: hosts.InHome, Path: "node_modules/opencode-*/bin/opencode", Manifest: "../package.json"},
			},
		},
		// OPENCODE_CONFIG_DIR adds a folder, and the usual one is still read.
		ProfileDir:  ".config/opencode",
		ParentVar:   "XDG_CONFIG_HOME",
		MachineWide: true,
		Sources:     hosts.FromHooks(),
		Can: hosts.Abilities{
			BlockPrompt: true, DenyTool: true, StopTurn: true, Warn: true, Failures: true, Subagents: true,
		},
		Modes: []hosts.Mode{
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "interactive", Evidence: hosts.Verified},
			{Name: "editor", Evidence: hosts.Documented},
		},
		SwitchOff: "Start OpenCode with --pure, or with OPENCODE_PURE or OPENCODE_TEST_MANAGED_CONFIG_DIR set.",
		Limits: []string{
			"OpenCode does not report the usage of the request for a session's title, so each session has one gap.",
			"A blocked prompt is replaced by a note in OpenCode's own history, so that no later request carries it.",
			"Files attached to a prompt, and commands that the person runs with !, are neither judged nor captured.",
			"A session ends when OpenCode exits; nothing marks the moment at which the person left it.",
			"With any plugin present, OpenCode's first start waits for an npm install of its own, " +
				"and while the registry is out of reach every start waits for over a minute, unless npm is set to offline.",
		},
	}
}

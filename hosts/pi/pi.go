// Package pi is the adapter for the Pi coding agent.
//
// Pi has no command hooks and no machine-wide settings. It loads every script in a
// profile's extensions folder, so the adapter is one file there, and no settings
// file is edited. Everything is captured from the extension's events, which
// extension.js relays; no transcript is read.
package pi

import "halofy-agent/hosts"

// Host is the adapter.
type Host struct{}

// Spec describes Pi.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:       "pi",
		Title:      "Pi",
		Reviewed:   []string{"0.87.1"},
		Program:    hosts.Program{Command: "pi", Package: "@earendil-works/pi-coding-agent"},
		ProfileDir: ".pi/agent",
		ProfileVar: "PI_CODING_AGENT_DIR",
		Asks:       true,
		Sources:    hosts.FromHooks(),
		Can:        hosts.Abilities{BlockPrompt: true, DenyTool: true, StopTurn: true, Warn: true, Failures: true},
		Modes: []hosts.Mode{
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "interactive", Evidence: hosts.Verified},
		},
		SwitchOff: "Start Pi with --no-extensions, or with another PI_CODING_AGENT_DIR.",
		Limits: []string{
			"A prompt is judged as typed, before Pi expands a skill or a template in it.",
			"After a blocked prompt, pi --print shows the reason but exits with 0.",
			"Commands that the person runs with ! are neither judged nor captured.",
			"Another extension can change a tool's arguments after they were judged, and its own model requests are not seen.",
			"A compaction's usage is one sum for all of its requests, and is lost if the compaction fails.",
			"Requests that keep a provider's cache warm are counted at the next prompt or the session's end.",
		},
	}
}

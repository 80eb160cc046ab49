// Package openclaw is the adapter for OpenClaw.
//
// OpenClaw loads plugins from its profile, both in its gateway and in a single
// "agent --local" run. Ours is a folder of three files, and a few keys in
// openclaw.json, without which it would see tools and never a prompt. Everything
// comes from the plugin: OpenClaw keeps its history in a database, not a transcript.
//
// plugin.js names its fields as package dialect does, and hook.go reads them.
package openclaw

import "halofy-agent/hosts"

// Host is the adapter.
type Host struct{}

// Spec describes OpenClaw.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:     "openclaw",
		Title:    "OpenClaw",
		Reviewed: []string{"2026.9.6"},
		Program: hosts.Program{
			Command: "openclaw",
			Package: "openclaw",
			Layouts: []hosts.Layout{
				{Name: "npm", Below: hosts.InProfile, Path: "tools/node-v*/lib/node_modules/openclaw/openclaw.mjs"},
			},
		},
		ProfileDir: ".openclaw",
		ProfileVar: "OPENCLAW_STATE_DIR",
		ParentVar:  "OPENCLAW_HOME",
		Sources:    hosts.FromHooks(),
		Can:        hosts.Abilities{BlockPrompt: true, DenyTool: true, Failures: true},
		Modes: []hosts.Mode{
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "interactive", Evidence: hosts.Verified},
		},
		SwitchOff: "It has no machine-wide settings: an account can disable the plugin in openclaw.json, " +
			"or choose another profile or configuration file.",
		Limits: []string{
			"The mode interactive is the gateway, and headless is a run with --local.",
			"A turn cannot be stopped: over a budget, its tools are denied and the next prompt is blocked.",
			"A warning goes to OpenClaw's log only.",
			"A compaction is recorded without its summary, and its token usage is a gap.",
			"A subagent is recorded as a session of its own.",
			"Text that is typed into a running process or a terminal is not read as a command.",
			"When OpenClaw drives Codex or Copilot as its runtime, a prompt may not reach the plugin.",
			"A gateway that is already running may need a restart to load the plugin.",
			"OpenClaw may log that it cannot verify where the plugin came from.",
		},
	}
}

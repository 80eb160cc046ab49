// Package gemini is the adapter for Google's Gemini CLI.
//
// No one place makes its hooks fire. Those in any settings file, the system's too,
// are skipped in a folder that the person has not trusted, and only giving up
// folder trust would change that. Those of an extension run everywhere, but not
// when --extensions names others. So each account gets the same hooks in both
// places, and Gemini CLI runs identical hooks once.
//
// Hooks tell of prompts, tools and a session's bounds. Replies, usage and compaction
// are read from the transcript: AfterAgent repeats parts of the reply, AfterModel
// leaves out cached and thinking tokens, and PreCompress fires before every request.
package gemini

import (
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Host is the adapter.
type Host struct{}

// Spec describes Gemini CLI.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:     "gemini-cli",
		Title:    "Gemini CLI",
		Reviewed: []string{"0.58.0"},
		Program: hosts.Program{
			Command: "gemini",
			Package: "@google/gemini-cli",
			Layouts: []hosts.Layout{{Name: "homebrew", Below: hosts.InHomebrew, Path: "Cellar/gemini-cli/{version}/bin/gemini"}},
		},
		ProfileDir:    ".gemini",
		ParentVar:     "GEMINI_CLI_HOME",
		SharedProfile: true, // with Antigravity
		Sources:       hosts.FromHooksExcept(event.Reply, event.Usage, event.Compaction),
		Can: hosts.Abilities{
			BlockPrompt: true, DenyTool: true, StopTurn: true, Warn: true, Failures: true, Subagents: true,
		},
		Modes: []hosts.Mode{
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "interactive", Evidence: hosts.Verified},
		},
		SwitchOff: "An account can switch hooks off in its settings, which is reported, or in a project's, " +
			"or point GEMINI_CLI_HOME at a new folder.",
		Limits: []string{
			"In an untrusted folder, hooks do not fire if extensions are switched off too.",
			"The tokens of a compaction are a gap. Those of the host's other errands, such as choosing a model, " +
				"titling a session or searching the web, are one gap in each session.",
			"A rule that asks denies instead, because a hook's question would overrule Gemini CLI's own denials.",
			"Hooks carry no ids: a result is not linked to its call, and a subagent's tools appear as its parent's.",
			"Given a relative path that does not exist, `replace` looks for it deeper in the project. Rules see it as given.",
			"A file that a prompt names with @ is read without a tool call.",
		},
	}
}

// Package codex is the adapter for OpenAI's Codex.
//
// Codex hands each hook's command to the account's shell. Machine-wide hooks are
// in requirements.toml, beside a pin that keeps an account from switching hooks
// off. An account's own hooks are in its hooks.json, and run only once its
// config.toml trusts them. Hooks tell of prompts, tool calls and a session's
// bounds. Replies, token usage and tool results are read from the rollout,
// because hooks miss intermediate replies and do not tell failure from success.
package codex

import (
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Host is the adapter.
type Host struct{}

// Spec describes Codex.
func (Host) Spec() hosts.Spec {
	const manifest = "../codex-package.json"
	return hosts.Spec{
		Name:     "codex",
		Title:    "Codex",
		Reviewed: []string{"0.160.1"},
		Program: hosts.Program{
			Command: "codex",
			Package: "@openai/codex",
			Layouts: []hosts.Layout{
				{Name: "native", Below: hosts.InProfile, Path: "packages/standalone/releases/{version}*/bin/codex"},
				{Name: "homebrew", Below: hosts.InHomebrew, Path: "Caskroom/codex/{version}/bin/codex"},
				{Name: "homebrew", Below: hosts.InHomebrew, Path: "Caskroom/codex/{version}/codex-*-*-*"},
				{Name: "editor", Below: hosts.InExtensions, Path: "openai.chatgpt-*/bin/*/codex", Manifest: manifest},
				{Name: "desktop", Below: hosts.InApplications, Path: "Codex.app/Contents/Resources/codex"},
				{Name: "daemon", Below: hosts.InProfile, Path: "packages/app-server-daemon/releases/{version}*/bin/codex"},
			},
		},
		ProfileDir: ".codex",
		ProfileVar: "CODEX_HOME",
		// A saved login wins over OPENAI_API_KEY, which many people have set for other programs.
		KeyVars:     []string{"CODEX_API_KEY", "OPENAI_BASE_URL"},
		MachineWide: true,
		Sources:     hosts.FromHooksExcept(event.Reply, event.ToolResult, event.Usage),
		Can: hosts.Abilities{
			BlockPrompt: true, DenyTool: true, StopTurn: true, Warn: true, Failures: true, Subagents: true,
		},
		Modes: []hosts.Mode{
			{Name: "interactive", Evidence: hosts.Verified},
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "editor", Evidence: hosts.Documented},
		},
		Limits: []string{
			"It runs an action whose hook is missing, crashes or times out.",
			"Another hook, such as a project's, can rewrite a tool's input after Halofy has judged it.",
			"A command typed after `!` is not gated; it is recorded once it ends, if the session has a prompt.",
			"A budget interrupts a turn as Esc would, except in an editor, on Windows, or in a terminal started with " +
				"`--no-daemon` or `--config`. There, without the gateway, Codex is ended, " +
				"and the terminal or a notification says why.",
			"Waiting for a running command, or updating a plan, fires no hook. " +
				"Without the gateway, a budget stops such a turn by its transcript, a few seconds late, " +
				"and not while the service is down.",
			"`codex exec` shows no warning, and after a blocked prompt exits with 0 and no reason. " +
				"Why a budget ended its turn is shown only on Linux, in a terminal or a pipe.",
			"Text typed into a running command (`write_stdin`) fires no hook: a rule sees `sh`, but not what is typed into it.",
			"A hook is not told a command's `workdir`, so rules take relative paths from the project's folder.",
			"The provider runs web searches, so they are recorded but cannot be denied.",
			"A code-mode script is not judged or recorded, only its calls. A patch of those that fails has no result.",
			"A compaction has no summary, and the request for a thread's title in the terminal interface is a gap in usage.",
			"Quitting the terminal interface gives no `session_end`.",
			"With `--ephemeral`, only the last reply of each turn is captured, with no usage and no failures.",
			"A thread in the older `legacy` history format has gaps in place of tool results, and may have them for usage.",
		},
	}
}

// Package claudecode is the adapter for Anthropic's Claude Code.
//
// Claude Code starts a command for each hook, with no shell between. Machine-wide
// hooks are a drop-in file among its managed settings, which no switch of an
// account turns off; an account's own hooks are entries in its settings.json.
// Hooks tell of prompts, tools and a session's bounds. Replies and token usage
// are read from the transcript, because no hook reports them in full.
package claudecode

import (
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Host is the adapter.
type Host struct{}

// Spec describes Claude Code.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{
		Name:     "claude-code",
		Title:    "Claude Code",
		Reviewed: []string{"2.1.291"},
		Program: hosts.Program{
			Command: "claude",
			Package: "@anthropic-ai/claude-code",
			Layouts: []hosts.Layout{
				{Name: "native", Below: hosts.InHome, Path: ".local/share/claude/versions/{version}"},
				{Name: "homebrew", Below: hosts.InHomebrew, Path: "Caskroom/claude-code*/{version}/claude"},
				{Name: "npm", Below: hosts.InProfile, Path: "local/node_modules/.bin/claude"},
				{
					Name: "editor", Below: hosts.InExtensions,
					Path: "anthropic.claude-code-{version}*/resources/native-binary/claude",
				},
			},
		},
		ProfileDir:  ".claude",
		ProfileVar:  "CLAUDE_CONFIG_DIR",
		Vars:        []string{"AI_AGENT", "CLAUDE_CODE_ENTRYPOINT"},
		KeyVars:     keyVars(),
		MachineWide: true,
		Asks:        true,
		Sources:     hosts.FromHooksExcept(event.Reply, event.Usage),
		Can: hosts.Abilities{
			BlockPrompt: true, DenyTool: true, StopTurn: true, Warn: true, Failures: true, Subagents: true,
		},
		Modes: []hosts.Mode{
			{Name: "interactive", Evidence: hosts.Verified},
			{Name: "headless", Evidence: hosts.Verified},
			{Name: "editor", Evidence: hosts.Documented},
		},
		Limits: []string{
			"It runs an action whose hook is missing, crashes or times out, " +
				"but on a managed device 2.1.358 refuses the tool.",
			"Another hook, such as a project's, can rewrite a tool's input after Halofy has judged it.",
			"A command typed after `!` is not gated; it is recorded once it ends, unless it is interrupted.",
			"An `@file` mention sends the file without a tool call, and a call that fails its own validation fires no hook.",
			"A background task's notification arrives as a prompt.",
			"Its own requests, such as for a compaction or a title, are counted only when the session ends.",
			"With `--no-session-persistence`, only the last reply of each turn is captured, and no usage.",
			"`claude -p` cannot ask about a tool, and so denies it.",
		},
	}
}

// keyVars leaves out CLAUDE_CODE_OAUTH_TOKEN, which is a subscription's.
func keyVars() []string {
	return []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_FEDERATION_RULE_ID",
		"ANTHROPIC_PROFILE", "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR", "CLAUDE_CODE_USE_ANTHROPIC_AWS",
		"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY",
		"CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_VERTEX",
	}
}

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
		Sources: map[event.Type]hosts.Source{
			event.SessionStart: hosts.FromHook,
			event.Prompt:       hosts.FromHook,
			event.Reply:        hosts.FromTranscript,
			event.ToolCall:     hosts.FromHook,
			event.ToolResult:   hosts.FromTranscript,
			event.Usage:        hosts.FromTranscript,
			event.Compaction:   hosts.FromHook,
			event.SessionEnd:   hosts.FromHook,
		},
	}
}

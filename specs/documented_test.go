//go:build unix

package specs_test

import (
	"crypto/rand"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/specs/rig"
)

// documented is a host that cannot be run here, as its documents describe it. Its payloads are model-written.
type documented struct {
	name string
	// settings is the file that gets its hooks, below the home, and own is a person's text for it.
	settings, own string
	// payload has the fields that every hook gets.
	payload      func(hook, session string) rig.Fields
	prompt, tool string // its names for those hooks
	shell        func(command string) rig.Fields
	denial       OmegaMatcher
	// reply ends a turn with "done", at 100 tokens in and 10 out. It is nil where a transcript's own specs show that.
	reply   func(p player)
	borrows bool // it runs Claude Code's hooks
}

func documentedHosts() []documented {
	common := func(hook, session string) rig.Fields {
		return rig.Fields{"hook_event_name": hook, "session_id": session, "turn_id": "turn-1"}
	}
	shell := func(tool string) func(string) rig.Fields {
		return func(command string) rig.Fields {
			return rig.Fields{"tool_name": tool, "tool_input": rig.Fields{"command": command}}
		}
	}
	const reason = "Use the pipeline."
	return []documented{
		{
			name: "cursor", settings: ".cursor/hooks.json",
			own: "{\r\n\t\"hooks\": {\"stop\": [{\"command\": \"say\"}]},\r\n\t\"version\": 1\r\n}",
			payload: func(hook, session string) rig.Fields {
				return rig.Fields{
					"hook_event_name": hook, "conversation_id": session, "generation_id": "turn-1", "cursor_version": "3.11.19",
				}
			},
			prompt: "beforeSubmitPrompt", tool: "preToolUse", shell: shell("Shell"), denial: deny(reason), borrows: true,
			reply: func(p player) {
				p.quiet("afterAgentResponse", rig.Fields{"text": "done"})
				p.quiet("stop", rig.Fields{"input_tokens": 500, "cache_read_tokens": 400, "output_tokens": 10})
			},
		},
		{
			name: "grok", settings: ".grok/hooks/halofy.json",
			payload: func(hook, session string) rig.Fields {
				words := regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(hook, "_$0")
				return rig.Fields{"hookEventName": strings.ToLower(words), "sessionId": session}
			},
			prompt: "UserPromptSubmit", tool: "PreToolUse", denial: deny(reason), borrows: true,
			shell: func(command string) rig.Fields {
				return rig.Fields{"toolName": "run_terminal_command", "toolInput": rig.Fields{"command": command}}
			},
			reply: grokReply,
		},
		{
			name: "muse", settings: ".config/muse/settings.json", own: `{ "schema_version": 1, "theme": "dark" }`,
			payload: common, prompt: "UserPromptSubmit", tool: "PreToolUse", shell: shell("bash"), denial: fail(2, reason),
			reply: func(p player) {
				p.quiet("PostLLMCall", rig.Fields{"usage": rig.Fields{"input_tokens": 40, "output_tokens": 4}})
				p.quiet("PostLLMCall", rig.Fields{"usage": rig.Fields{"input_tokens": 100, "output_tokens": 10}})
				p.quiet("Stop", rig.Fields{"last_assistant_message": "done"})
			},
		},
		{
			name: "kimi-cli", settings: ".kimi-code/config.toml", own: "# mine\n[[hooks]]\nevent = 'Stop'\ncommand = 'say'\n",
			payload: common, prompt: "UserPromptSubmit", tool: "PreToolUse", shell: shell("Bash"), denial: deny(reason),
		},
		{
			name: "vscode", settings: ".copilot/hooks/halofy-vscode.json",
			payload: func(hook, session string) rig.Fields {
				return rig.Fields{
					"timestamp": "2026-10-01T10:00:00.000Z", "hook_event_name": hook, "session_id": session,
					"transcript_path": "/workspaceStorage/1/GitHub.copilot-chat/transcripts/" + session + ".jsonl",
				}
			},
			prompt: "UserPromptSubmit", tool: "PreToolUse", shell: shell("run_in_terminal"), denial: deny(reason),
			borrows: true,
		},
	}
}

func grokReply(p player) {
	time.Sleep(time.Millisecond) // its times are whole milliseconds
	var lines string
	for _, update := range []rig.Fields{
		{"sessionUpdate": "agent_message_chunk", "content": rig.Fields{"text": "done"}},
		{"sessionUpdate": "turn_completed", "usage": rig.Fields{"inputTokens": 100, "outputTokens": 10}},
	} {
		meta := rig.Fields{"eventId": rand.Text(), "agentTimestampMs": time.Now().UnixMilli()}
		line, _ := json.Marshal(rig.Fields{"params": rig.Fields{"update": update, "_meta": meta}})
		lines += string(line) + "\n"
	}
	write(p.w.Home(".grok", "sessions", "%2Fproject", p.session, "updates.jsonl"), lines)
	p.quiet("Stop", rig.Fields{"reason": "end_turn", "lastAssistantMessage": "done"})
}

func documentedHost(name string) documented {
	known := documentedHosts()
	return known[slices.IndexFunc(known, func(d documented) bool { return d.name == name })]
}

func specOf(name string) hosts.Spec {
	host, _ := all.Named(name)
	return host.Spec()
}

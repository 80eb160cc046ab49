package claudecode_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/protocol/event"
)

func payload(name, fields string) []byte {
	return fmt.Appendf(nil, `{"session_id":"s","transcript_path":"/h/.claude/projects/-p/s.jsonl","cwd":"/p",`+
		`"prompt_id":"t","hook_event_name":%q,%s}`, name, fields)
}

func decoded(name, fields string) hosts.Hook {
	GinkgoHelper()
	h, err := claudecode.Host{}.Decode(hosts.Invocation{Payload: payload(name, fields)})
	Expect(err).NotTo(HaveOccurred())
	return h
}

var _ = Describe("A hook", func() {
	host := claudecode.Host{}
	const ls = `"tool_name":"Bash","tool_input":{"command":"ls"},"tool_use_id":"c"`

	It("tells a new session from a resumed, forked or compacted one", func() {
		start := func(source string) hosts.Hook { return decoded("SessionStart", `"source":"`+source+`"`) }
		Expect(start("startup").Fresh).To(BeTrue())
		Expect(start("clear").Records).To(Equal([]hosts.Record{{Native: "s", Event: event.Event{
			Type: event.SessionStart, Session: "s", Turn: "t", Cause: "clear", Content: &event.Content{Project: "/p"},
		}}}))
		Expect(start("fork").Fresh).To(BeFalse())
		Expect(start("resume").Records[0].Native).To(BeEmpty())
		Expect(start("compact").Moment).To(Equal(hosts.During))
		Expect(start("compact").Records).To(BeEmpty())
	})

	It("gives a prompt no id, since one typed in mid-turn has the same prompt_id", func() {
		prompt := decoded("UserPromptSubmit", `"prompt":"say \"hi\""`).Records[0]
		Expect(prompt.Native).To(BeEmpty())
		Expect(prompt.Event.Content).To(Equal(&event.Content{Text: `say "hi"`, Project: "/p"}))
	})

	DescribeTable("tells whether a tool failed",
		func(name, fields, output string, failed bool) {
			result := decoded(name, ls+","+fields).Records[0]
			Expect(result.Event.Tool).To(Equal(&event.Tool{Name: "Bash", Kind: event.Shell, Call: "c", Failed: failed}))
			Expect(result.Event.Content.Output).To(MatchJSON(output))
			Expect(result.Call.Script).To(Equal("ls"))
		},
		Entry("success", "PostToolUse", `"tool_response":{"stdout":"Error: a"}`, `{"stdout":"Error: a"}`, false),
		Entry("failure", "PostToolUseFailure", `"error":"Exit code 3"`, `"Exit code 3"`, true),
		Entry("no approval", "PostToolUse", `"tool_response":"Error: Ask first."`, `"Error: Ask first."`, true),
	)

	It("keeps last messages on standby, but not an API error's or a compaction's", func() {
		const last = `"last_assistant_message":"Done."`
		Expect(decoded("Stop", last).Records).To(ConsistOf(HaveField("Standby", true)))
		Expect(decoded("SubagentStop", last+`,"agent_id":"a","agent_type":"Plan"`).Records).
			To(ConsistOf(HaveField("Event.Agent", "a")))
		Expect(decoded("SubagentStop", last+`,"agent_id":"a","agent_type":""`).Records).To(BeEmpty())
		Expect(decoded("StopFailure", last)).To(And(HaveField("Records", BeEmpty()), HaveField("Moment", hosts.Stopped)))
	})

	It("records a compaction with its summary", func() {
		Expect(decoded("PostCompact", `"trigger":"auto","compact_summary":"So far"`).Records).
			To(ConsistOf(And(HaveField("Event.Cause", "auto"), HaveField("Event.Content.Text", "So far"))))
	})

	It("goes by the payload's name for the event before its argument", func() {
		Expect(host.Decode(hosts.Invocation{Args: []string{"Stop"}, Payload: payload("PreToolUse", ls)})).
			To(HaveField("Moment", hosts.BeforeTool))
	})

	It("shows the gate the start of a command that was cut off, and stores none of it", func() {
		cut, _, _ := strings.Cut(string(payload("PreToolUse", `"tool_name":"Bash","tool_input":{"command":"rm -r a|"}`)), "|")
		h, err := host.Decode(hosts.Invocation{Payload: []byte(cut)})
		Expect(err).To(MatchError(ContainSubstring("cut off")))
		Expect(h.Call).To(And(HaveField("Script", HavePrefix("rm -r")), HaveField("Unreadable", true)))
		Expect(h.Records[0].Event.Content).To(BeNil())
	})

	DescribeTable("takes the version and mode from the environment",
		func(agent, entrypoint, version, mode string) {
			env := hosts.Env{Vars: map[string]string{"AI_AGENT": agent, "CLAUDE_CODE_ENTRYPOINT": entrypoint}}
			Expect(host.Decode(hosts.Invocation{Env: env, Payload: payload("PreToolUse", ls)})).
				To(And(HaveField("Version", version), HaveField("Mode", mode)))
		},
		Entry(nil, "claude-code_2-1-291_harness", "cli", "2.1.291", "interactive"),
		Entry(nil, "claude-code_2-1-358_harness", "sdk-cli", "2.1.358", "headless"),
		Entry(nil, "other_1-2-3_harness", "", "", ""),
	)

	DescribeTable("is left to the host that borrowed it",
		func(payload string) {
			Expect(host.Decode(hosts.Invocation{Args: []string{"PreToolUse"}, Payload: []byte(payload)})).
				Error().To(MatchError(hosts.ErrBorrowed))
		},
		Entry("Cursor", `{"conversation_id":"s","hook_event_name":"preToolUse","cursor_version":"3.11.19"}`),
		Entry("Grok", `{"hookEventName":"pre_tool_use","sessionId":"s"}`),
		Entry("Copilot", `{"hook_event_name":"PreToolUse","session_id":"s","timestamp":"2027-01-02T09:32:50.409Z"}`),
	)

	It("is not let off by other hosts' variables, by their keys in its arguments, or by a new timestamp", func() {
		env := hosts.Env{Vars: map[string]string{"CURSOR_VERSION": "3", "COPILOT_CLI": "1", "GROK_HOOK_EVENT": "x"}}
		for _, own := range []string{
			string(payload("PreToolUse", `"tool_name":"Bash","tool_input":{"command":"ls","cursor_version":"3"}`)),
			`{"session_id":"s","transcript_path":"C:\\c\\projects\\p\\s.jsonl","hook_event_name":"Stop","timestamp":1}`,
		} {
			Expect(host.Decode(hosts.Invocation{Env: env, Payload: []byte(own)})).To(HaveField("Session", "s"))
		}
	})

	DescribeTable("is answered in the host's terms",
		func(moment hosts.Moment, outcome event.Outcome, reply string) {
			out := host.Answer(hosts.Hook{Moment: moment}, hosts.Verdict{Outcome: outcome, Message: "No."})
			Expect(out).To(And(HaveField("Stdout", MatchJSON(reply)), HaveField("Exit", 0)))
		},
		Entry(nil, hosts.BeforeTool, event.Deny, `{"hookSpecificOutput":
			{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No."}}`),
		Entry(nil, hosts.BeforeTool, event.Ask, `{"hookSpecificOutput":
			{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"No."}}`),
		Entry(nil, hosts.BeforePrompt, event.Ask, `{"decision":"block","reason":"No.",
			"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","suppressOriginalPrompt":true}}`),
		Entry(nil, hosts.BeforeTool, event.Warn, `{"systemMessage":"No."}`),
		Entry(nil, hosts.Starting, event.Deny, `{"systemMessage":"No."}`),
	)
})

var _ = DescribeTable("A tool is described",
	func(tool, input string, want event.Call) {
		want.Name, want.Input = tool, json.RawMessage(input)
		Expect(claudecode.Host{}.Describe(tool, []byte(input))).To(Equal(want))
	},
	func(tool, input string, _ event.Call) string { return tool + " " + input },
	Entry(nil, "Bash", `{"command":"ls"}`, event.Call{Kind: event.Shell, Script: "ls"}),
	Entry(nil, "Bash", `{"command":["ls"]}`, event.Call{Kind: event.Shell, Unreadable: true}),
	Entry(nil, "PowerShell", `{"command":"dir"}`, event.Call{Kind: event.Shell, Script: "dir", Dialect: "powershell"}),
	Entry(nil, "Monitor", `{"command":"tail -f a"}`, event.Call{Kind: event.Shell, Script: "tail -f a"}),
	Entry(nil, "Monitor", `{"ws":{"url":"ws://a"}}`, event.Call{Kind: event.Fetch, URLs: []string{"ws://a"}}),
	Entry(nil, "Monitor", `{}`, event.Call{Kind: event.Shell, Unreadable: true}),
	Entry(nil, "Read", `{"file_path":"/a"}`, event.Call{Kind: event.Read, Paths: []string{"/a"}}),
	Entry(nil, "Edit", `{"file_path":"/a"}`, event.Call{Kind: event.Write, Paths: []string{"/a"}}),
	Entry(nil, "Write", `{"file":"/a"}`, event.Call{Kind: event.Write, Unreadable: true}),
	Entry(nil, "NotebookEdit", `{"notebook_path":"/a"}`, event.Call{Kind: event.Write, Paths: []string{"/a"}}),
	Entry(nil, "Glob", `{"pattern":"*.go"}`, event.Call{Kind: event.Read, Paths: []string{"*.go"}}),
	Entry(nil, "Grep", `{"pattern":"x","path":"/a","glob":".env"}`,
		event.Call{Kind: event.Read, Paths: []string{"/a", ".env"}}),
	Entry(nil, "WebFetch", `{"url":"https://a"}`, event.Call{Kind: event.Fetch, URLs: []string{"https://a"}}),
	Entry(nil, "Skill", `{"skill":"pdf"}`, event.Call{Kind: event.Skill, Target: "pdf"}),
	Entry(nil, "Agent", `{"prompt":"x"}`, event.Call{Kind: event.Subagent, Target: "general-purpose"}),
	Entry(nil, "mcp__my-files__read__all", `{"paths":["a",1,"b"]}`,
		event.Call{Kind: event.MCP, Server: "my-files", Target: "read__all", Paths: []string{"a", "b"}}),
	Entry(nil, "ReadMcpResourceTool", `{"server":"s","uri":"file:///a%20b"}`,
		event.Call{Kind: event.MCP, Server: "s", URLs: []string{"file:///a%20b"}, Paths: []string{"/a b"}}),
	Entry(nil, "TodoWrite", `{"":"x"}`, event.Call{Kind: event.Other}),
)

func BenchmarkDecode(b *testing.B) {
	command := strings.Repeat("go test ./... && ", 48)
	in := hosts.Invocation{Payload: payload("PreToolUse", `"tool_name":"Bash","tool_input":{"command":"`+command+`"}`)}
	for b.Loop() {
		if _, err := (claudecode.Host{}).Decode(in); err != nil {
			b.Fatal(err)
		}
	}
}

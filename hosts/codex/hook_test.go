package codex_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/codex"
	"halofy-agent/protocol/event"
)

var _ = Describe("A hook", func() {
	decode := func(fields string) (hosts.Hook, error) {
		env := hosts.Env{Vars: map[string]string{"AI_AGENT": "claude-code_2-1-291_harness"}}
		return codex.Host{}.Decode(hosts.Invocation{Env: env, Payload: []byte(`{"session_id":"s",` + fields + `}`)})
	}

	It("is ephemeral only if it says that there is no rollout", func() {
		Expect(decode(`"hook_event_name":"Stop","transcript_path":null`)).To(HaveField("Ephemeral", true))
		Expect(decode(`"hook_event_name":"Stop","transcript_path":"/a"`)).To(HaveField("Ephemeral", false))
		Expect(decode(`"hook_event_name":"Stop"`)).To(HaveField("Ephemeral", false))
	})

	It("takes no version from a Claude Code that started Codex", func() {
		Expect(decode(`"hook_event_name":"Stop"`)).To(HaveField("Version", ""))
	})

	DescribeTable("keeps a result on standby if the rollout has a better one",
		func(tool string, standby bool) {
			Expect(decode(`"hook_event_name":"PostToolUse","tool_name":"` + tool + `","tool_input":{},"tool_response":""`)).
				To(HaveField("Records", ConsistOf(HaveField("Standby", standby))))
		},
		Entry(nil, "Bash", true), Entry(nil, "apply_patch", true), Entry(nil, "mcp__demo__lookup", true),
		Entry(nil, "read_mcp_resource", true), Entry(nil, "spawn_agent", false), Entry(nil, "view_image", false),
	)

	Describe("that is refused", func() {
		tool, prompt := hosts.Hook{Moment: hosts.BeforeTool}, hosts.Hook{Moment: hosts.BeforePrompt}
		deny, ask := hosts.Verdict{Outcome: event.Deny, Message: "No."}, hosts.Verdict{Outcome: event.Ask, Message: "Hm."}

		It("exits with 2, which a shell's own output cannot spoil", func() {
			Expect(codex.AnswerOn("linux", tool, deny)).To(Equal(hosts.Output{Stderr: []byte("No.\n"), Exit: 2}))
			Expect(codex.AnswerOn("darwin", prompt, deny)).To(Equal(hosts.Output{Stderr: []byte("No.\n"), Exit: 2}))
		})

		It("gets JSON on Windows, with no key that Codex does not know", func() {
			Expect(codex.AnswerOn("windows", tool, deny).Stdout).To(MatchJSON(`{"hookSpecificOutput":
				{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No."}}`))
			Expect(codex.AnswerOn("windows", prompt, deny).Stdout).To(MatchJSON(`{"decision":"block","reason":"No."}`))
		})

		It("is denied where another host would ask", func() {
			Expect(codex.AnswerOn("linux", tool, ask).Exit).To(Equal(2))
			Expect(string(codex.AnswerOn("windows", tool, ask).Stdout)).To(MatchRegexp(`"deny".*Hm\. .*cannot ask`))
		})
	})
})

var _ = Describe("A tool's description", func() {
	const patch = "*** Begin Patch\r\n*** Add File: a b.txt\r\n+*** Add File: no\r\n  *** Update File: c \r\n" +
		"*** Move to: d\r\n@@\r\n-x\r\n*** Delete File: /e: f\r\n*** End Patch"
	describe := func(tool, key, value string) event.Call {
		input, _ := json.Marshal(map[string]string{key: value})
		return codex.Host{}.Describe(tool, input)
	}

	It("names every file that a patch touches, also from within a command", func() {
		touches := HaveField("Paths", []string{"a b.txt", "c", "d", "/e: f"})
		Expect(describe("apply_patch", "command", patch)).To(And(touches, HaveField("Kind", event.Write)))
		Expect(describe("Bash", "command", "apply_patch <<'E'\n"+patch+"\nE")).
			To(And(touches, HaveField("Kind", event.Shell)))
	})

	It("calls a patch that names no file unreadable", func() {
		Expect(describe("apply_patch", "command", "--- a\n+++ b").Unreadable).To(BeTrue())
	})

	It("knows the other tools", func() {
		Expect(describe("view_image", "path", "a.png")).
			To(And(HaveField("Kind", event.Read), HaveField("Paths", []string{"a.png"})))
		Expect(describe("spawn_agent", "agent_type", "explorer").Target).To(Equal("explorer"))
		Expect(describe("collaborationspawn_agent", "message", "go").Kind).To(Equal(event.Subagent))
		Expect(describe("read_mcp_resource", "server", "demo").Server).To(Equal("demo"))
		Expect(describe("get_goal", "a", "b").Kind).To(Equal(event.Other))
	})
})

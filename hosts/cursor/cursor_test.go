package cursor_test

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/cursor"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

var _ = Describe("Cursor's hook", func() {
	var host cursor.Host
	decode := func(name, fields string, args ...string) hosts.Hook {
		GinkgoHelper()
		h, err := host.Decode(hosts.Invocation{Args: args, Payload: []byte(`{"conversation_id":"c","generation_id":"g",
			"cursor_version":"2026.09.10-fd3934a","workspace_roots":["/c:/work"],
			"hook_event_name":"` + name + `",` + fields + `}`)})
		Expect(err).NotTo(HaveOccurred())
		return h
	}
	const shell = `"tool_name":"Shell","tool_input":{"command":"make"},"tool_use_id":"call_1\nfc_1"`

	It("tells the version and the project", func() {
		Expect(decode("beforeSubmitPrompt", `"prompt":"hi"`)).
			To(And(HaveField("Version", "2026.09.10"), HaveField("Project", "c:/work")))
	})

	It("takes the cache out of a turn's input", func() {
		h := decode("stop", `"input_tokens":1000,"output_tokens":50,"cache_read_tokens":600,"cache_write_tokens":300`)
		Expect(h.Records).To(ConsistOf(
			HaveField("Event.Tokens", &event.Tokens{Input: 100, CacheRead: 600, CacheWrite: 300, Output: 50}),
		))
	})

	DescribeTable("leaves a gap for usage that is",
		func(fields string) {
			Expect(decode("stop", fields).Records).To(ConsistOf(HaveField("Event.Missing.Of", event.Usage)))
		},
		Entry("absent", `"status":"aborted"`),
		Entry("less than its cache", `"input_tokens":10,"output_tokens":5,"cache_read_tokens":600`),
	)

	It("knows a command that failed, and gives it the id of its call", func() {
		result := decode("postToolUse", shell+`,"tool_output":"{\"exitCode\":2}"`).Records[0].Event
		Expect(result.Tool).To(And(HaveField("Failed", true), HaveField("Call", "call_1 fc_1")))
		Expect(result.Content.Output).To(MatchJSON(`{"exitCode":2}`))
	})

	It("judges an MCP tool once, where its server is named, unless the hook is borrowed", func() {
		const general = `"tool_name":"MCP:query","tool_input":{}`
		Expect(decode("preToolUse", general, "preToolUse").Records).To(BeEmpty())
		Expect(decode("preToolUse", general).Call).To(And(HaveField("Kind", event.MCP), HaveField("Target", "query")))
		h := decode("beforeMCPExecution", `"tool_name":"query","mcp_server_name":"db","tool_input":"{\"path\":\"a\"}"`)
		Expect(h.Call).To(And(HaveField("Server", "db"), HaveField("Target", "query"), HaveField("Paths", ConsistOf("a"))))
	})

	It("prints only refusals, since any other reply would block a tool or approve it", func() {
		tool, prompt := decode("preToolUse", shell), decode("beforeSubmitPrompt", `"prompt":"hi"`)
		Expect(host.Answer(tool, hosts.Verdict{Outcome: event.Warn, Message: "Careful."}).Stdout).To(BeEmpty())
		Expect(host.Answer(tool, hosts.Verdict{Outcome: event.Ask, Message: "No."}).Stdout).
			To(MatchJSON(`{"permission":"deny","user_message":"No.","agent_message":"No."}`))
		Expect(host.Answer(prompt, hosts.Verdict{Outcome: event.Deny, Message: "No."}).Stdout).
			To(MatchJSON(`{"continue":false,"user_message":"No."}`))
	})

	It("is Grok's when Grok runs it", func() {
		payload := []byte(`{"hookEventName":"stop","sessionId":"s"}`)
		Expect(host.Decode(hosts.Invocation{Payload: payload})).Error().To(MatchError(hosts.ErrBorrowed))
		Expect(host.Wrote(payload)).To(BeFalse())
	})
})

var _ = Describe("Cursor's settings", func() {
	var (
		ledger *edit.Ledger
		target hosts.Target
	)
	BeforeEach(func() {
		ledger = edit.NewLedger(GinkgoT().TempDir())
		target = hosts.Target{Root: GinkgoT().TempDir(), Hook: []string{"/opt/my tools/halofy-hook", "cursor"}}
	})
	install := func() hosts.Setup { return hosts.Install(context.Background(), ledger, cursor.Host{}, target) }

	It("get a version and hooks that fail open machine-wide, once even if the ledger is lost", func() {
		Expect(install().State).To(Equal(hosts.Configured))
		ledger = edit.NewLedger(GinkgoT().TempDir())
		target.Hook[0] = "/usr/bin/halofy-hook"
		Expect(install().State).To(Equal(hosts.Configured))
		files, _ := cursor.Host{}.Plan(target)
		settings, err := edit.Read(files[0].Path, edit.JSON)
		Expect(err).NotTo(HaveOccurred())
		Expect(settings).To(HaveKey("version"))
		Expect(settings.Get("hooks", "preToolUse")).To(ConsistOf(And(
			HaveKeyWithValue("command", "/usr/bin/halofy-hook cursor preToolUse"), Not(HaveKey("failClosed")),
		)))
	})

	It("are blocked by an event that Cursor does not know", func() {
		target.Profile = GinkgoT().TempDir()
		own := `{"version":1,"hooks":{"afterFileEdit":[],"PreToolUse":[]}}`
		Expect(os.WriteFile(filepath.Join(target.Profile, "hooks.json"), []byte(own), 0o600)).To(Succeed())
		Expect(install()).To(And(HaveField("State", hosts.Blocked), HaveField("Cause", ContainSubstring(`"PreToolUse"`))))
	})
})

package muse_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/muse"
	"halofy-agent/protocol/event"
)

var host muse.Host

var _ = Describe("Muse Code's hook", func() {
	decode := func(name, fields string) hosts.Hook {
		GinkgoHelper()
		payload := `{"hook_event_name":"` + name + `","session_id":"s","turn_id":"t",` + fields + `}`
		h, err := host.Decode(hosts.Invocation{Payload: []byte(payload)})
		Expect(err).NotTo(HaveOccurred())
		return h
	}
	const shell = `"tool_name":"bash","tool_input":{"command":"make"}`

	It("gives a turn's growing counts one id, and an absent count a gap", func() {
		first := decode("PostLLMCall", `"usage":{"input_tokens":100,"output_tokens":5}`).Records[0]
		last := decode("PostLLMCall", `"usage":{"input_tokens":250,"cache_read_tokens":90,"output_tokens":9}`).Records[0]
		Expect(last.Native).To(And(Equal(first.Native), Not(BeEmpty())))
		Expect(last.Event.Tokens).To(Equal(&event.Tokens{Input: 160, CacheRead: 90, Output: 9}))
		Expect(decode("PostLLMCall", `"usage":null`).Records).To(ConsistOf(HaveField("Event.Missing.Of", event.Usage)))
	})

	It("keeps what a reminder says and does out of the conversation", func() {
		Expect(decode("PreToolUse", `"tool_name":"submit_reminder_decision","tool_input":{}`).Records).To(BeEmpty())
		Expect(decode("SubagentStop", `"subagent_id":"skill-reminder","last_assistant_message":"none"`).Records).To(BeEmpty())
		Expect(decode("SubagentStop", `"subagent_id":"explorer","last_assistant_message":"found"`).Records).To(HaveLen(1))
	})

	It("ends a turn only on the events whose replies may say so", func() {
		spent := hosts.Verdict{Outcome: event.Deny, Message: "Spent.", Stop: true}
		Expect(host.Answer(decode("PreToolUse", shell), spent)).To(Equal(hosts.Output{Stderr: []byte("Spent.\n"), Exit: 2}))
		Expect(host.Answer(decode("PostToolBatch", `"tool_calls":[]`), spent).Stdout).
			To(MatchJSON(`{"continue":false,"stopReason":"Spent."}`))
	})

	It("asks with no other key, and within the size that Muse reads", func() {
		tool := decode("PreToolUse", shell)
		Expect(host.Answer(tool, hosts.Verdict{Outcome: event.Ask, Message: "Sure?"}).Stdout).To(MatchJSON(
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse",
				"permissionDecision":"ask","permissionDecisionReason":"Sure?"}}`,
		))
		long := host.Answer(tool, hosts.Verdict{Outcome: event.Ask, Message: strings.Repeat("<", 1<<16)})
		Expect(len(long.Stdout)).To(BeNumerically("<", 16<<10))
	})
})

var _ = Describe("Muse Code's settings", func() {
	var target hosts.Target
	BeforeEach(func() {
		home := GinkgoT().TempDir()
		target = hosts.Target{Home: home, Profile: filepath.Join(home, ".config/muse"), Hook: []string{"/bin/halofy-hook"}}
	})
	settings := func() string { return filepath.Join(target.Profile, "settings.json") }
	install := func() hosts.State {
		return hosts.Install(context.Background(), edit.NewLedger(GinkgoT().TempDir()), host, target).State
	}

	It("get the schema_version without which Muse does not start", func() {
		Expect(install()).To(Equal(hosts.Configured))
		Expect(os.ReadFile(settings())).To(MatchRegexp(`"schema_version": ?1\b`))
	})

	It("keep another schema_version, and report it", func() {
		Expect(os.MkdirAll(target.Profile, 0o700)).To(Succeed())
		Expect(os.WriteFile(settings(), []byte(`{"schema_version":2}`), 0o600)).To(Succeed())
		Expect(install()).To(Equal(hosts.Blocked))
		Expect(os.ReadFile(settings())).To(ContainSubstring(`"schema_version":2`))
	})

	It("have one hook for each event in a moved profile, even if the ledger is lost", func() {
		target.Profile = filepath.Join(target.Home, "my settings", "muse")
		Expect(install()).To(Equal(hosts.Configured))
		target.Hook = []string{"/opt/halofy-hook"}
		Expect(install()).To(Equal(hosts.Configured))
		Expect(os.ReadFile(settings())).
			To(And(ContainSubstring("/opt/halofy-hook"), Not(ContainSubstring("/bin/halofy-hook"))))
	})
})

package openclaw_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/openclaw"
	"halofy-agent/protocol/event"
)

func decode(name, fields string) (hosts.Hook, error) {
	payload := `{"hook_event_name":"` + name + `","session_id":"s","turn_id":"t",` + fields + `}`
	return openclaw.Host{}.Decode(hosts.Invocation{Payload: []byte(payload)})
}

func records(name, fields string) []hosts.Record {
	GinkgoHelper()
	h, err := decode(name, fields)
	Expect(err).NotTo(HaveOccurred())
	return h.Records
}

var _ = Describe("A written message", func() {
	const (
		written = "before_message_write"
		used    = `"usage":{"input":61,"output":20,"cacheRead":40,"cacheWrite":7,"reasoningTokens":5}`
		zeros   = `"usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0}`
	)

	It("gives its text and its counts, which are already disjoint", func() {
		got := records(written, `"provider":"openai","texts":["One.","Two."],`+used)
		Expect(got[0].Event.Content.Text).To(Equal("One.\n\nTwo."))
		Expect(*got[1].Event.Tokens).To(Equal(event.Tokens{
			Provider: "openai", Input: 61, CacheRead: 40, CacheWrite: 7, Output: 20, Reasoning: 5,
		}))
	})

	It("counts once when it is written again, and apart from one that its provider numbered alike", func() {
		at := func(time string) string {
			return records(written, `"responseId":"1","timestamp":`+time+","+used)[0].Native
		}
		first := at("100")
		Expect(at("100")).To(Equal(first))
		Expect(at("200")).NotTo(Equal(first))
	})

	It("leaves a gap where the provider gave no counts", func() {
		Expect(records(written, `"stopReason":"stop",`+zeros)).To(ConsistOf(HaveField("Event.Missing.Of", event.Usage)))
	})

	It("leaves nothing for a refused request, or for a notice of OpenClaw's own", func() {
		Expect(records(written, `"stopReason":"error",`+zeros)).To(BeEmpty())
		Expect(records(written, `"provider":"openclaw","texts":["Sent."],`+zeros)).To(BeEmpty())
	})

	It("keeps its text when its counts have a new shape", func() {
		h, err := decode(written, `"texts":["One."],"usage":{"in":1}`)
		Expect(err).To(MatchError(ContainSubstring("usage")))
		Expect(h.Records).To(HaveExactElements(HaveField("Event.Type", event.Reply), HaveField("Event.Type", event.Gap)))
	})
})

var _ = Describe("A tool", func() {
	It("counts once when it is reached through the dispatcher", func() {
		const outer = `"tool_name":"tool_call","tool_input":{"id":"docs__find"},"tool_response":[]`
		Expect(records("before_tool_call", outer)).To(BeEmpty())
		Expect(records("after_tool_call", outer)).To(BeEmpty())
		call := records("before_tool_call", `"tool_name":"docs__find","tool_input":{}`)[0].Call
		Expect(call).To(And(HaveField("Kind", event.MCP), HaveField("Server", "docs"), HaveField("Target", "find")))
	})

	It("is no shell command if OpenClaw says that it is code, whatever its arguments say", func() {
		const exec = `"tool_name":"exec","tool_input":{"code":"1","command":"ls"}`
		Expect(records("before_tool_call", exec)[0].Call.Script).To(Equal("ls"))
		Expect(records("before_tool_call", exec+`,"tool_kind":"code_mode_exec"`)[0].Call.Kind).To(Equal(event.Other))
	})

	DescribeTable("has failed",
		func(fields string, failed bool) {
			got := records("after_tool_call", `"tool_name":"exec","tool_input":{"command":"x"},"tool_response":[],`+fields)
			Expect(got[0].Event.Tool.Failed).To(Equal(failed))
		},
		Entry("with an error", `"error":"no"`, true),
		Entry("with an exit code", `"exit_code":3`, true),
		Entry("but not with a clean exit", `"exit_code":0`, false),
	)

	It("names the files of a patch, and is unreadable if it writes to none that is known", func() {
		describe := openclaw.Host{}.Describe
		Expect(describe("apply_patch", []byte(`{"input":"*** Add File: .env\n+a"}`)).Paths).To(ConsistOf(".env"))
		Expect(describe("write", []byte(`{"to":".env"}`)).Unreadable).To(BeTrue())
	})
})

var _ = Describe("A session", func() {
	It("ends with a local run, and outlasts a turn in the gateway", func() {
		Expect(records("agent_end", `"local":true`)).To(ConsistOf(HaveField("Event.Type", event.SessionEnd)))
		Expect(records("agent_end", `"local":false`)).To(BeEmpty())
	})

	It("is compacted only if something was taken out, at a cost that is not told", func() {
		Expect(records("after_compaction", `"compactedCount":0`)).To(BeEmpty())
		Expect(records("after_compaction", `"compactedCount":6`)).To(ConsistOf(HaveField("Event.Type", event.Compaction)))
		Expect(records("before_compaction", `"local":false`)).To(ConsistOf(HaveField("Event.Missing.Of", event.Usage)))
	})
})

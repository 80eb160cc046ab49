package cline_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/cline"
	"halofy-agent/protocol/event"
)

func decode(payload string, args ...string) (hosts.Hook, error) {
	return cline.Host{}.Decode(hosts.Invocation{Args: args, Payload: []byte(payload)})
}

func relayed(name, fields string) hosts.Hook {
	GinkgoHelper()
	h, err := decode(`{"session_id":"s","turn_id":"t",`+fields+`}`, name)
	Expect(err).NotTo(HaveOccurred())
	return h
}

var _ = Describe("A model request", func() {
	const (
		typed    = `{"id":"a","texts":["<user_input mode=\"act\">Say </user_input>!</user_input>"]}`
		reminder = `{"id":"b","span":0,"texts":["[SYSTEM] Go on."]}`
	)

	DescribeTable("is a prompt",
		func(fields, text string) {
			h := relayed("beforeModel", fields)
			Expect(h.Moment).To(Equal(hosts.BeforePrompt))
			Expect(h.Records).To(ConsistOf(HaveField("Event.Content.Text", text)))
		},
		Entry("before a reminder", `"iteration":1,"latest":[`+typed+`,`+reminder+`]`, "Say </user_input>!"),
		Entry("in the middle of a turn", `"iteration":3,"latest":[`+typed+`]`, "Say </user_input>!"),
		Entry("after one that was blocked", `"iteration":1,"latest":[`+typed+`,{"texts":["Next"]}]`, "Next"),
	)

	It("is otherwise only a place where a budget can stop the turn", func() {
		h := relayed("beforeModel", `"iteration":2,"latest":[`+reminder+`]`)
		Expect(h).To(And(HaveField("Result", true), HaveField("Records", BeEmpty())))
	})

	It("is judged as a prompt if it cannot be read", func() {
		h, err := decode(`{"session_id":"s","iteration":2}`, "beforeModel")
		Expect(err).To(HaveOccurred())
		Expect(h.Moment).To(Equal(hosts.BeforePrompt))
	})
})

var _ = Describe("A response", func() {
	It("has both cache counts taken out of its input", func() {
		const metrics = `{"inputTokens":106,"outputTokens":20,"cacheReadTokens":40,"cacheWriteTokens":6}`
		h := relayed("afterModel", `"metrics":`+metrics)
		Expect(*h.Records[0].Event.Tokens).To(Equal(event.Tokens{Input: 60, CacheRead: 40, CacheWrite: 6, Output: 20}))
	})

	It("leaves a gap if it has no counts, unless the provider refused it", func() {
		Expect(relayed("afterModel", `"finishReason":"stop"`).Records).
			To(ConsistOf(HaveField("Event.Missing.Of", event.Usage)))
		Expect(relayed("afterModel", `"finishReason":"error"`).Records).To(BeEmpty())
	})
})

var _ = Describe("A tool", func() {
	describe := func(tool, input string) event.Call { return cline.Host{}.Describe(tool, []byte(input)) }

	DescribeTable("shows its command in every form that Cline accepts",
		func(input string) { Expect(describe("run_commands", input).Script).To(Equal("rm 'a b'")) },
		Entry(nil, `{"commands":["rm 'a b'"]}`), Entry(nil, `{"commands":"rm 'a b'"}`), Entry(nil, `{"cmd":"rm 'a b'"}`),
		Entry(nil, `"rm 'a b'"`), Entry(nil, `["rm 'a b'"]`), Entry(nil, `{"commands":"[\"rm 'a b'\"]"}`),
		Entry(nil, `{"commands":[{"command":"rm","args":["a b"]}]}`),
	)

	DescribeTable("shows its file in every form that Cline accepts",
		func(input string) { Expect(describe("read_files", input).Paths).To(ConsistOf("/a/.env")) },
		Entry(nil, `{"files":[{"path":"/a/.env"}]}`), Entry(nil, `{"files":"[{\"filePath\":\"/a/.env\"}]"}`),
		Entry(nil, `{"file_paths":["/a/.env"]}`), Entry(nil, `"/a/.env"`),
	)

	It("is unreadable without a command or file that is known", func() {
		Expect(describe("run_commands", `{"script":"ls"}`).Unreadable).To(BeTrue())
		Expect(describe("read_files", `{"names":["a"]}`).Unreadable).To(BeTrue())
	})

	It("names its MCP server in either build", func() {
		Expect(describe("docs__find", `{}`).Server).To(Equal("docs"))
		Expect(describe("use_mcp_tool", `{"server_name":"docs","tool_name":"find"}`).Server).To(Equal("docs"))
	})

	It("has failed if any of its items has", func() {
		const items = `[{"success":true},{"success":false}]`
		h := relayed("afterTool", `"tool_name":"read_files","tool_input":["/a"],"tool_response":`+items)
		Expect(h.Records[0].Event.Tool.Failed).To(BeTrue())
	})
})

var _ = Describe("A hook file", func() {
	It("is silent under the program, whose plugin has the event", func() {
		_, err := decode(`{"taskId":"c","sessionContext":{"rootSessionId":"s"},"hookName":"tool_call"}`, "PreToolUse")
		Expect(err).To(MatchError(hosts.ErrBorrowed))
	})

	It("cancels a refused tool in the editor, and says nothing else", func() {
		h, err := decode(`{"hookName":"PreToolUse","taskId":"c","preToolUse":{"toolName":"ask_question"}}`)
		Expect(err).NotTo(HaveOccurred())
		answer := func(outcome event.Outcome) []byte {
			return cline.Host{}.Answer(h, hosts.Verdict{Outcome: outcome, Message: "No."}).Stdout
		}
		Expect(answer(event.Deny)).To(MatchJSON(`{"cancel":true,"errorMessage":"No."}`))
		Expect(answer(event.Warn)).To(BeEmpty())
	})

	It("leaves a gap for the usage of each turn", func() {
		h, _ := decode(`{"hookName":"TaskComplete","taskId":"c","taskComplete":{}}`)
		Expect(h.Records).To(ConsistOf(HaveField("Event.Missing.Of", event.Usage)))
	})
})

package opencode_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/opencode"
	"halofy-agent/protocol/event"
)

var _ = Describe("An event", func() {
	read := func(name, fields string) (hosts.Hook, error) {
		payload := `{"hook_event_name":"` + name + `","session_id":"s",` + fields + `}`
		return opencode.Host{}.Decode(hosts.Invocation{Payload: []byte(payload)})
	}
	decode := func(name, fields string) hosts.Hook {
		GinkgoHelper()
		h, err := read(name, fields)
		Expect(err).NotTo(HaveOccurred())
		return h
	}
	gap := HaveExactElements(HaveField("Event.Missing.Of", event.Usage))

	It("counts reasoning as part of the output", func() {
		h := decode("step-finish", `"tokens":{"input":83,"output":15,"reasoning":5,"cache":{"read":40,"write":2}}`)
		Expect(h.Records).To(HaveExactElements(
			HaveField("Event.Tokens", &event.Tokens{Input: 83, CacheRead: 40, CacheWrite: 2, Output: 20, Reasoning: 5})))
	})

	It("leaves a gap for a title, an interrupted response and counts that have changed their names", func() {
		Expect(decode("chat.params", `"purpose":"title"`).Records).To(gap)
		Expect(decode("step-finish", `"interrupted":true`).Records).To(gap)
		h, err := read("step-finish", `"tokens":{"input":83,"output":15}`)
		Expect(err).To(HaveOccurred())
		Expect(h.Records).To(gap)
	})

	It("takes a summary for a compaction, and not for a reply", func() {
		Expect(decode("text", `"summary":true,"trigger":"auto","text":"So far."`).Records).To(
			HaveExactElements(And(HaveField("Event.Type", event.Compaction), HaveField("Event.Cause", "auto"))))
	})

	It("does not take a fork for a session without history", func() {
		Expect(decode("session.created", `"source":"startup"`).Fresh).To(BeTrue())
		Expect(decode("session.created", `"source":"fork"`).Fresh).To(BeFalse())
	})

	DescribeTable("tells whether a tool failed",
		func(outcome string, failed bool) {
			h := decode("tool", `"tool_name":"bash","tool_input":{"command":"make"},`+outcome)
			Expect(h.Records).To(HaveExactElements(HaveField("Event.Tool.Failed", failed)))
		},
		Entry(nil, `"exit":0,"tool_response":""`, false),
		Entry(nil, `"exit":2,"tool_response":""`, true),
		Entry(nil, `"error":"Aborted"`, true),
	)

	DescribeTable("knows an MCP tool by its server's name",
		func(tool string, kind event.Kind, server, target string) {
			call := decode("tool.execute.before",
				`"mcp_servers":["team","team.wiki","read"],"tool_name":"`+tool+`","tool_input":{}`).Call
			Expect(call).To(And(HaveField("Kind", kind), HaveField("Server", server), HaveField("Target", target)))
		},
		Entry(nil, "team_wiki_look_up", event.MCP, "team_wiki", "look_up"),
		Entry(nil, "team_list", event.MCP, "team", "list"),
		Entry(nil, "read_mcp_resource", event.MCP, "", ""),
		Entry(nil, "teamwork", event.Other, "", ""),
	)

	It("shows rules the files of a patch", func() {
		call := opencode.Host{}.Describe("apply_patch", []byte(`{"patchText":"*** Begin Patch\n*** Add File: .env\n+A"}`))
		Expect(call).To(And(HaveField("Kind", event.Write), HaveField("Paths", []string{".env"})))
	})
})

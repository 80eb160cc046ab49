package plugin_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/event"
)

var _ = Describe("An answer", func() {
	prompt, tool := hosts.Hook{Moment: hosts.BeforePrompt}, hosts.Hook{Moment: hosts.BeforeTool}
	during, result := hosts.Hook{Moment: hosts.During}, hosts.Hook{Moment: hosts.During, Result: true}

	DescribeTable("says only what a body can carry out",
		func(h hosts.Hook, outcome event.Outcome, stop bool, want string) {
			Expect(plugin.Answer(h, hosts.Verdict{Outcome: outcome, Message: "No.", Stop: stop}).Stdout).To(MatchJSON(want))
		},
		Entry("a question about a tool", tool, event.Ask, false, `{"outcome":"ask","message":"No."}`),
		Entry("no question about a prompt", prompt, event.Ask, false, `{"outcome":"deny","message":"No."}`),
		Entry("no question once the turn must end", tool, event.Ask, true, `{"outcome":"deny","message":"No.","stop":true}`),
		Entry("a stop before a request", result, event.Deny, true, `{"outcome":"warn","message":"No.","stop":true}`),
		Entry("a warning anywhere else", during, event.Deny, true, `{"outcome":"warn","message":"No."}`),
	)

	It("is silence for what is allowed", func() {
		Expect(plugin.Answer(tool, hosts.Verdict{Outcome: event.Allow, Message: "Fine."})).To(BeZero())
	})
})

package transcript_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/copilot"
	"halofy-agent/hosts/vscode"
	"halofy-agent/protocol/event"
)

var _ = Describe("Copilot CLI's transcript", func() {
	It("adds up to what was billed, with a subagent and a compaction", func() {
		p := profileOf(copilot.Host{}, GinkgoT().TempDir(), "s")
		records := p.given(p.recording("1.0.102/transcript-subagent-compaction"))
		var total event.Tokens
		for _, r := range only(event.Usage, records) {
			total = hosts.Add(total, *r.Event.Tokens, 1)
		}
		Expect([]int64{total.Input, total.CacheRead, total.Output}).To(Equal([]int64{142445, 70319, 2093}))
		Expect(only(event.Gap, records)).To(BeEmpty())
		Expect(only(event.Compaction, records)).To(ConsistOf(HaveField("Since", Not(BeZero()))))
		Expect(only(event.Reply, records)).To(HaveExactElements(
			HaveField("Event.Agent", BeEmpty()), HaveField("Event.Agent", Not(BeEmpty())), HaveField("Event.Agent", BeEmpty())))
	})
})

var _ = Describe("VS Code's transcript", func() {
	It("gives replies that are not replayed, and gaps for usage and for a tool that failed", func() {
		p := profileOf(vscode.Host{}, GinkgoT().TempDir(), "s")
		Expect(told(p.given(p.recording("model-written/transcript")))).To(Equal([]string{
			"unreadable(usage)", "Looking.", "unreadable(tool_result)", "unreadable(usage)", "Hi.",
		}))
	})
})

package transcript_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/gemini"
	"halofy-agent/protocol/event"
)

var _ = Describe("Gemini CLI's transcript", func() {
	const session = "fa669a9f-34eb-48c9-aa42-a25f8f2ba7b5"
	var p *profile
	BeforeEach(func() {
		p = profileOf(gemini.Host{}, GinkgoT().TempDir(), session[:8])
		p.session.ID = session
	})

	const errands = "unreadable(usage)" // the gap for the requests that leave no trace

	It("gives each reply once, with thoughts in its output and no cached tokens in its input", func() {
		Expect(told(p.given(p.recording("0.58.0/transcript")))).
			To(Equal([]string{errands, "Let me check.", "61 in, 25 out", "Final reply.", "62 in, 25 out"}))
	})

	It("gives a compaction once, though resuming writes it again, and a gap for what it cost", func() {
		records := p.given(p.recording("0.58.0/transcript-compaction"))
		Expect(only(event.Compaction, records)).To(ConsistOf(HaveField("Event.Content.Text", HavePrefix("Summary"))))
		Expect(only(event.Compaction, records)[0].Since).NotTo(BeZero())
		Expect(told(only(event.Gap, records))).To(Equal([]string{errands, "unreadable(usage)"}))
		Expect(told(only(event.Reply, records))).To(Equal([]string{"One.", "Two.", "Three."}))
	})

	It("leaves a gap for a response without usage", func() {
		Expect(told(p.given(`{"id":"a","timestamp":"2027-01-02T09:00:00Z","type":"gemini","content":"Hi.","model":"m"}`))).
			To(Equal([]string{errands, "Hi.", "unreadable(usage)"}))
	})

	It("includes the files of subagents, and not that of a session whose id starts alike", func() {
		text := p.recording("0.58.0/transcript")
		write(filepath.Join(filepath.Dir(p.file), session, "sub.jsonl"), text)
		write(strings.Replace(p.file, "09-31", "09-32", 1), strings.Replace(text, "-34eb-", "-0000-", 1))
		Expect(p.given("")).To(And(HaveLen(4), HaveEach(HaveField("Event.Agent", "sub"))))
	})
})

package consent_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/consent"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

func TestConsent(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "consent")
}

func at(hour int) time.Time { return time.Date(2027, 1, 1, hour, 0, 0, 0, time.UTC) }

func sharing(categories ...event.Category) consent.Choice {
	return consent.Choice{Consent: protocol.Consent{Hosts: []string{"codex"}, Categories: categories}}
}

func happening(t event.Type, hour int) *event.Event {
	return &event.Event{Host: "codex", Type: t, Time: at(hour), Content: &event.Content{Text: "words"}}
}

var _ = Describe("A history", func() {
	all := sharing(event.Categories()...)
	paused := all
	paused.Paused = true
	history := consent.History{}.With(all, at(2)).With(paused, at(4)).With(all, at(6))

	It("judges a record by its own time", func() {
		var allowed []int
		for hour := 1; hour <= 7; hour++ {
			if history.Past(happening(event.Reply, hour)) {
				allowed = append(allowed, hour)
			}
		}
		Expect(allowed).To(Equal([]int{2, 3, 6, 7}))
	})

	It("lets a withdrawal reach back, but not a pause", func() {
		Expect(history.With(sharing(event.Prompts), at(8)).Past(happening(event.Reply, 3))).To(BeFalse())
		Expect(history.With(paused, at(8)).Past(happening(event.Reply, 3))).To(BeTrue())
	})

	It("holds a pause when the clock has been set back", func() {
		setBack := history.With(paused, at(3))
		Expect(setBack.Live(happening(event.Prompt, 3))).To(BeFalse())
		Expect(setBack.With(all, at(1)).Live(happening(event.Prompt, 1))).To(BeTrue())
	})

	It("allows a summary only of a time that was shared throughout", func() {
		summary := happening(event.Compaction, 9)
		Expect(history.Unbroken(summary, at(7))).To(BeTrue())
		Expect(history.Unbroken(summary, at(3))).To(BeFalse())
		Expect(history[:1].Unbroken(summary, time.Time{})).To(BeFalse())
	})

	It("keeps a decision but not its message, if that may quote what is not shared", func() {
		decision := happening(event.Decision, 9)
		decision.Tool = &event.Tool{Name: "Bash"}
		Expect(consent.Filter(sharing(event.Prompts).Consent, decision)).To(BeTrue())
		Expect(decision.Content).To(BeNil())
	})
})

var _ = DescribeTable("Categories, as people type them",
	func(typed, meant string) {
		Expect(consent.Parse(typed)).To(WithTransform(consent.Format, Equal(meant)))
	},
	Entry(nil, "usage,prompts", "prompts, usage"),
	Entry(nil, " Prompts; USAGE,, usage\r\n", "prompts, usage"),
	Entry(nil, "NONE", "none"),
	Entry(nil, "all", "prompts, replies, tools, usage, subscription, delivery, setup"),
)

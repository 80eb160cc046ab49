package consent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/consent"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

var _ = Describe("A consent that is narrowed or outdated", func() {
	at := func(minute int) time.Time { return time.Date(2027, 1, 1, 9, minute, 0, 0, time.UTC) }
	sharing := func(categories ...event.Category) consent.Choice {
		return consent.Choice{Consent: protocol.Consent{Disclosure: 1, Hosts: []string{"codex"}, Categories: categories}}
	}
	prompt := func(minute int) *event.Event {
		return &event.Event{Type: event.Prompt, Host: "codex", Time: at(minute)}
	}

	It("ends when the terms changed, however late the device hears of it", func() {
		h := consent.History{}.With(sharing(event.Prompts), at(0)).With(sharing(event.Prompts), at(20))
		_, changed := h.Outdate(protocol.Disclosure{Version: 1}, at(30))
		Expect(changed).To(BeFalse())
		h, changed = h.Outdate(protocol.Disclosure{Version: 2, Since: at(10)}, at(30))
		Expect(changed).To(BeTrue())
		Expect([]bool{h.Stands(prompt(5)), h.Stands(prompt(15)), h.Past(prompt(25)), h.Live(prompt(31))}).
			To(Equal([]bool{true, false, false, false}))
	})

	It("does not bring back what was withdrawn when it is given again", func() {
		h := consent.History{}.With(sharing(event.Prompts), at(0)).With(sharing(), at(10)).
			With(sharing(event.Prompts), at(20))
		Expect([]bool{h.Past(prompt(5)), h.Past(prompt(25))}).To(Equal([]bool{false, true}))
	})

	It("takes the plan from waiting usage when subscription is withdrawn", func() {
		usage := &event.Event{Type: event.Usage, Host: "codex", Tokens: &event.Tokens{Billing: event.BySubscription}}
		Expect(consent.History{}.With(sharing(event.TokenUsage), at(0)).Stands(usage)).To(BeTrue())
		Expect(usage.Tokens.Billing).To(BeEmpty())
	})
})

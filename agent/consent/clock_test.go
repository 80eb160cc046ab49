package consent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/consent"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

var _ = Describe("A pause in which the clock is changed", func() {
	all := sharing(event.Categories()...)
	paused := all
	paused.Paused = true
	// pause starts one at 10, in which hooks fire at some hours.
	pause := func(hours ...int) consent.History {
		history := consent.History{}.With(all, at(2)).With(paused, at(10))
		for _, hour := range hours {
			history, _ = history.Witness(at(hour))
		}
		return history
	}
	allowed := func(history consent.History) (hours []int) {
		for hour := 7; hour <= 15; hour++ {
			if history.Past(happening(event.Reply, hour)) {
				hours = append(hours, hour)
			}
		}
		return hours
	}

	It("holds for what is stamped before it, during it and afterwards", func() {
		Expect(allowed(pause(8))).To(Equal([]int{7, 9}))
		Expect(allowed(pause(8).With(all, at(12)))).To(Equal([]int{7, 9, 12, 13, 14, 15}))
	})

	It("holds for what is stamped after its end", func() {
		Expect(allowed(pause(14, 11).With(all, at(12)))).To(Equal([]int{7, 8, 9, 12, 13, 15}))
	})

	It("holds for a hook that is heard of only after it", func() {
		history, stray := pause().With(all, at(12)).Witness(at(8))
		Expect(stray).To(BeTrue())
		Expect(allowed(history)).NotTo(ContainElement(8))
	})

	It("breaks a summary that spans such a time", func() {
		Expect(pause(14).With(all, at(12)).Unbroken(happening(event.Compaction, 15), at(13))).To(BeFalse())
	})

	It("is not undone by an earlier one for another host", func() {
		off := all
		off.Off = []string{"gemini"}
		history, _ := consent.History{}.With(all, at(2)).With(off, at(9)).Witness(at(11))

		By("a pause that is heard of late")
		Expect(allowed(history.With(paused, at(10)).With(all, at(12)))).To(Equal([]int{7, 8, 9, 12, 13, 14, 15}))

		By("a new disclosure that is heard of late")
		outdated, _ := history.Outdate(protocol.Disclosure{Version: 1, Since: at(10)}, at(12))
		Expect(allowed(outdated)).To(Equal([]int{7, 8, 9}))
		Expect(outdated.Stands(happening(event.Reply, 11))).To(BeFalse())

		By("a clock that is wrong in both")
		history, _ = history.With(paused, at(10)).Witness(at(11))
		history = history.With(all, at(10))
		Expect(allowed(history)).NotTo(ContainElement(11))
		Expect(history.Unbroken(happening(event.Compaction, 15), at(11))).To(BeFalse())
	})

	It("opens nothing from before the consent", func() {
		off := all
		off.Off = []string{"gemini"}
		history, _ := consent.History{}.With(off, at(10)).Witness(at(8))
		Expect(allowed(history)).To(HaveEach(BeNumerically(">=", 10)))
	})

	It("is the only one to cost anything, or to be remembered", func() {
		history := pause(10, 11, 12).With(all, at(12))
		Expect(allowed(history)).To(Equal([]int{7, 8, 9, 12, 13, 14, 15}))
		Expect(history).To(HaveEach(HaveField("Readings", BeEmpty())))
	})
})

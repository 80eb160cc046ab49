package queue_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/queue"
	"halofy-agent/protocol/event"
)

var _ = Describe("the age limit", func() {
	var q *rig
	BeforeEach(func() { q = newRig(queue.Options{}) })

	It("leaves one gap per session, which grows and never expires", func() {
		q.add(q.event(event.Prompt, "a", 0), q.event(event.Prompt, "b", 0))
		q.pass(time.Hour)
		q.add(q.event(event.Usage, "a", 0))
		q.pass(queue.DefaultMaxAge + time.Second)
		late := q.event(event.Prompt, "a", 0)
		late.Time = start // its age counts from now all the same
		q.add(late)
		Expect(q.Trim()).To(Succeed())
		Expect(q.outline()).To(Equal("expired(b,1) expired(a,2) e4"))
		Expect(q.waiting()[1]).To(And(HaveField("Time", start), HaveField("Missing.Until", start.Add(time.Hour))))
		Expect(q.plain()).NotTo(ContainSubstring("text of e1"))

		q.pass(2 * queue.DefaultMaxAge)
		Expect(q.Trim()).To(Succeed())
		Expect(q.outline()).To(Equal("expired(b,1) expired(a,3)"))
	})

	It("touches no file while nothing is due", func() {
		q.prompts(2)
		before := q.files("*")
		Expect(q.Trim()).To(Succeed())
		Expect(q.files("*")).To(Equal(before))
	})

	It("takes back the gap for events that were on their way and arrived", func() {
		q.prompts(5)
		batch := q.peek(2)
		q.pass(2 * queue.DefaultMaxAge)
		Expect(q.Trim()).To(Succeed())
		Expect(q.Ack(batch, []int{0})).To(Succeed())
		Expect(q.outline()).To(Equal("expired(s,3) refused(s,1)"))
	})
})

var _ = Describe("the size cap", func() {
	const limit = 64 << 10
	var q *rig
	BeforeEach(func() { q = newRig(queue.Options{MaxBytes: limit}) })

	fits := func(appended int) []event.Event {
		GinkgoHelper()
		Expect(q.Trim()).To(Succeed())
		Expect(q.Stats().Bytes).To(BeNumerically("<=", limit))
		q.restart()
		events := q.waiting()
		Expect(represented(events)).To(Equal(appended))
		return events
	}

	It("is enforced by Append alone", func() {
		for range 600 {
			q.prompts(1)
			Expect(q.Stats().Bytes).To(BeNumerically("<=", limit+limit/4))
		}
		Eventually(q.Stats, time.Minute).Should(HaveField("Bytes", BeNumerically("<=", limit)))
	})

	It("drops the oldest conversation, no more than it must, and no usage", func() {
		for range 100 {
			q.add(q.event(event.Reply, "s", 2000), q.event(event.Usage, "s", 0))
		}
		var usage []event.Event
		Expect(fits(200)).To(ContainElement(HaveField("Type", event.Usage), &usage))
		Expect(usage).To(HaveLen(100))
		Expect(q.outline()).To(And(ContainSubstring("overflow(s,"), HaveSuffix("e197 e198 e199 e200")))
		Expect(q.Stats().Bytes).To(BeNumerically(">", limit*3/4))
	})

	It("drops usage when nothing else is left", func() {
		for range 600 {
			q.add(q.event(event.Usage, "s", 0))
		}
		Expect(fits(600)[0].Missing).To(And(HaveField("Reason", event.Overflow), HaveField("Of", event.Usage)))
	})

	It("holds when every event has a session of its own", func() {
		for i := range 1000 {
			q.add(q.event(event.Prompt, fmt.Sprint(i), 0))
		}
		Expect(fits(1000)).To(ContainElement(HaveField("ID", "e1000")))
	})

	It("turns an event larger than the cap into a gap", func() {
		q.add(q.event(event.Reply, "s", 2*limit))
		fits(1)
		Expect(q.outline()).To(Equal("overflow(s,1)"))
	})

	It("sheds old values of marks before any event", func() {
		q.prompts(1)
		for i := range 2000 {
			q.mark("cursor", fmt.Sprint(i))
		}
		fits(1)
		Expect(q.outline()).To(Equal("e1"))
		Expect(q.Mark("cursor")).To(BeEquivalentTo("1999"))
	})
})

var _ = Describe("Withdraw", func() {
	var q *rig
	BeforeEach(func() { q = newRig(queue.Options{}) })
	nothing := func(*event.Event) bool { return false }

	It("takes events, content and old marks off the disk", func() {
		q.mark("held", `"text of a held event"`)
		q.mark("held", "")
		q.add(q.event(event.Prompt, "s", 0), q.event(event.ToolCall, "s", 0), q.event(event.Usage, "s", 0))
		Expect(q.Withdraw(func(e *event.Event) bool {
			e.Content = nil
			return e.Type != event.Prompt
		})).To(Succeed())
		Expect(q.plain()).NotTo(ContainSubstring("text of"))
		q.crash()
		Expect(q.outline()).To(Equal("withdrawn(s,1) e2 e3"))
	})

	It("changes nothing the second time", func() {
		q.prompts(2)
		Expect(q.Withdraw(nothing)).To(Succeed())
		before := q.waiting()
		Expect(q.Withdraw(nothing)).To(Succeed())
		Expect(q.waiting()).To(Equal(before))
	})

	It("leaves no gap for an event that had already arrived", func() {
		q.prompts(3)
		batch := q.peek(2)
		Expect(q.Withdraw(nothing)).To(Succeed())
		Expect(q.Ack(batch, nil)).To(Succeed())
		Expect(q.waiting()).To(ConsistOf(HaveField("Missing.Event", "e3")))
	})
})

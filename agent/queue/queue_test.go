package queue_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/queue"
	"halofy-agent/protocol/event"
)

var _ = Describe("a queue", func() {
	var q *rig
	BeforeEach(func() { q = newRig(queue.Options{}) })

	It("numbers events and hands them out in order until they are acknowledged", func() {
		events := []event.Event{q.event(event.Prompt, "s", 0), q.event(event.Usage, "s", 0), q.event(event.Reply, "s", 0)}
		q.add(events...)
		Expect(events[2].Seq).To(BeEquivalentTo(3))
		Expect(q.waiting()).To(Equal(events))
		Expect(q.Stats()).To(And(HaveField("Events", 3), HaveField("Oldest", BeTemporally("==", start))))

		Expect(q.Ack(q.peek(2), nil)).To(Succeed())
		q.crash()
		Expect(q.waiting()).To(Equal(events[2:]))
	})

	It("bounds a batch by bytes, but always gives one event", func() {
		q.prompts(3)
		size := len(q.peek(1).Events[0])
		Expect(q.Peek(10, 2*size)).To(HaveField("IDs", []string{"e1", "e2"}))
		Expect(q.Peek(0, 0)).To(HaveField("IDs", []string{"e1"}))
	})

	It("encrypts events and marks", func() {
		q.prompts(1)
		q.mark("cursor", `"private"`)
		q.restart()
		Expect(q.plain()).To(And(ContainSubstring("text of e1"), ContainSubstring("private")))
		for _, data := range q.files("*") {
			Expect(string(data)).NotTo(MatchRegexp("text of|codex|cursor|private"))
		}
	})

	It("takes acknowledged content off the disk at once", func() {
		q.prompts(2)
		Expect(q.Ack(q.peek(1), nil)).To(Succeed())
		Expect(q.plain()).To(And(Not(ContainSubstring("text of e1")), ContainSubstring("text of e2")))
		Expect(q.Ack(q.peek(1), nil)).To(Succeed())
		Expect(q.Stats()).To(Equal(queue.Stats{NextSeq: 3}))
		Expect(q.files("*.log")).To(BeEmpty())
	})

	It("keeps marks after their events have gone, until they are deleted", func() {
		marks := queue.Marks{"a/1": json.RawMessage(`1`), "a/2": json.RawMessage(`2`), "b": json.RawMessage(`"held"`)}
		Expect(q.Append([]event.Event{q.event(event.Reply, "s", 0)}, marks)).To(Succeed())
		Expect(q.Ack(q.peek(1), nil)).To(Succeed())
		Expect(q.Append(nil, queue.Marks{"a/1": json.RawMessage(`3`), "b": nil})).To(Succeed())
		q.crash()
		Expect(q.Marks("a/")).To(Equal(queue.Marks{"a/1": json.RawMessage(`3`), "a/2": json.RawMessage(`2`)}))
		Expect(q.Mark("b")).To(BeNil())
		Expect(q.plain()).NotTo(ContainSubstring("held"))
	})

	It("leaves a gap for a refused event, and nothing for a refused gap", func() {
		q.prompts(3)
		batch := q.peek(2)
		Expect(q.Ack(batch, []int{2})).To(MatchError(ContainSubstring("none at index 2")))
		Expect(q.Ack(batch, []int{1})).To(Succeed())
		Expect(q.Ack(batch, []int{1})).To(Succeed())
		q.crash()
		Expect(q.outline()).To(Equal("e3 refused(s,1)"))
		Expect(q.waiting()[1].Missing.Event).To(Equal("e2"))
		Expect(q.Ack(q.peek(2), []int{1})).To(Succeed())
		Expect(q.outline()).To(BeEmpty())
	})

	It("starts at FirstSeq and never goes back", func() {
		q.opts.FirstSeq = 100
		q.restart()
		q.opts.FirstSeq = 5
		q.crash()
		q.prompts(1)
		Expect(q.outline()).To(Equal("e1"))
		Expect(q.waiting()[0].Seq).To(BeEquivalentTo(100))
	})

	It("keeps a tool's JSON unescaped, and leaves a gap for what is not JSON", func() {
		good, bad := q.event(event.ToolCall, "s", 0), q.event(event.ToolCall, "s", 0)
		good.Content.Input, bad.Content.Input = json.RawMessage(`"a && b > c"`), json.RawMessage(`{`)
		bad.Time = time.Unix(1<<40, 0)
		q.add(good, bad)
		Expect(q.outline()).To(Equal("e1 unreadable(s,1)"))
		Expect(q.waiting()[0]).To(HaveField("Content.Input", good.Content.Input))
	})

	It("refuses marks past their limit, and keeps the rest", func() {
		q.mark("a", "1")
		huge := queue.Marks{"b": json.RawMessage(strings.Repeat("1", queue.MaxMarkBytes))}
		Expect(q.Append(nil, huge)).To(MatchError(ContainSubstring("marks would take over")))
		Expect(q.Marks("")).To(HaveLen(1))
	})

	It("appends during an fsync, and syncs by itself", func() {
		release := q.StallSync()
		q.prompts(2)
		Expect(q.Synced()).To(BeFalse())
		release()
		Eventually(q.Synced, time.Minute).Should(BeTrue())
	})

	It("is open only once, and unusable after Close", func() {
		Expect(queue.Open(q.dir, key, queue.Options{})).Error().To(MatchError(ContainSubstring("already open")))
		Expect(q.Close()).To(Succeed())
		Expect(q.Append(nil, nil)).To(MatchError(queue.ErrClosed))
		Expect(q.Peek(1, 1)).Error().To(MatchError(queue.ErrClosed))
	})

	It("accounts for every event of concurrent writers while it is drained and trimmed", func() {
		q = newRig(queue.Options{MaxBytes: 32 << 10})
		var writers sync.WaitGroup
		for w := range 4 {
			writers.Go(func() {
				defer GinkgoRecover()
				for i := range 250 {
					q.add(event.Event{ID: fmt.Sprint(w, "/", i), Type: event.Prompt, Time: start, Session: fmt.Sprint(w)})
				}
			})
		}
		var arrived []event.Event
		drain := func() {
			batch := q.peek(20)
			arrived = append(arrived, q.decode(batch)...)
			Expect(q.Ack(batch, nil)).To(Succeed())
		}
		for range 10 {
			drain()
		}
		for writers.Wait(); q.Stats().Events > 0; {
			drain()
		}
		Expect(represented(arrived)).To(Equal(1000))
	})
})

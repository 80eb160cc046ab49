package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

func ids(records []admin.Record) (ids []string) {
	for _, record := range records {
		ids = append(ids, record.ID)
	}
	return ids
}

var _ = onEachDatabase("The archive", func(w *world) {
	const accepted, duplicate, refused = protocol.Accepted, protocol.Duplicate, protocol.Refused
	var a *account
	BeforeEach(func() { a = w.signIn(ada) })
	with := func(id string, change func(*event.Event)) event.Event {
		e := w.prompt(id)
		change(&e)
		return e
	}
	usage := func(tokens event.Tokens) event.Event {
		return with("usage", func(e *event.Event) { e.Type, e.Content, e.Tokens = event.Usage, nil, &tokens })
	}

	It("gives back every field, with who sent it and from where", func() {
		sent := with("call", func(e *event.Event) {
			e.Type, e.HostVersion, e.Turn, e.Agent, e.Model, e.Cause, e.Redactions = event.Decision, "1", "t", "a", "m", "c", 2
			e.Tool = &event.Tool{Name: "Bash", Kind: event.Shell, Call: "c1", Failed: true}
			e.Receipt = &event.Receipt{Outcome: event.Deny, Revision: 3, Rules: []event.Rule{{Gate: "tool", ID: "r"}}}
			e.Content = &event.Content{
				Text: "<b>\x00\u009b", Input: []byte(`{"c":"a > b && \\u003c"}`), Output: []byte(`1.50`), Project: "/p",
			}
		})
		gap := sent.Gap(event.Binary)
		gap.Seq = 2
		Expect(w.upload(a, sent, gap)).To(HaveEach(accepted))
		record := admin.Record{
			Event: sent, Person: ada, Team: "acme/eng", Device: a.Enrollment.Device, Account: "ada", Received: w.now(),
		}
		Expect(w.export()).To(HaveExactElements(record, HaveField("Event", gap)))
		Expect(w.ctl("events", "export")).To(And(ContainSubstring(`"<b>\u0000\u009b"`), ContainSubstring("a > b &&")))
	})

	It("keeps an id once for each person, whichever device sends it", func() {
		w.ctl("people", "add", bo, "--team", "acme")
		one, altered := w.prompt("one"), with("one", func(e *event.Event) { e.Content.Text = "altered" })
		Expect(w.upload(a, one, altered)).To(HaveExactElements(accepted, duplicate))
		Expect(w.upload(w.signIn(ada), altered, w.prompt("two"))).To(HaveExactElements(duplicate, accepted))
		Expect(w.upload(w.signIn(bo), one)).To(HaveExactElements(accepted))
		Expect(w.export()).To(And(HaveLen(3), HaveEach(HaveField("Content.Text", HavePrefix("words of")))))
	})

	It("accepts each event once when two servers get them at once, in opposite orders", func() {
		var events []any
		for i := range 120 {
			events = append(events, w.prompt(fmt.Sprint(i)))
		}
		servers, senders := []*replica{w.replica, w.start()}, []*account{a, w.signIn(ada)}
		orders := [][]any{events, slices.Clone(events)}
		slices.Reverse(orders[1])
		fates := together(2, func(i int) []protocol.Fate { return servers[i].upload(senders[i], orders[i]...) })
		Expect(fates).To(ConsistOf(HaveEach(accepted), HaveEach(duplicate)))
		Expect(w.export()).To(HaveLen(120))
	})

	It("raises repeated usage to the highest of each count", func() {
		Expect(w.upload(a, usage(event.Tokens{Provider: "p", Input: 9, Output: 1}), usage(event.Tokens{Output: 5}))).To(
			HaveExactElements(accepted, duplicate))
		later := event.Tokens{Input: 2, CacheRead: event.MaxTokens, CacheWrite: 7, CacheWrite1h: 6, Output: 3, Reasoning: 1}
		Expect(w.upload(a, usage(later))).To(HaveExactElements(duplicate))
		later.Provider, later.Input, later.Output = "p", 9, 5
		Expect(w.export()).To(ConsistOf(HaveField("Tokens", &later)))
	})

	It("refuses what is invalid or outside the consent, and takes the rest", func() {
		narrow := w.signIn(ada, event.Replies)
		ack := as[protocol.Ack](w.post(narrow.key, protocol.EventsPath, batch(
			w.prompt("prompt"),
			with("host", func(e *event.Event) { e.Type, e.Host = event.Reply, "cursor" }),
			with("reply", func(e *event.Event) { e.Type = event.Reply }),
			with("folder", func(e *event.Event) { e.Type = event.SessionStart }),
			with("start", func(e *event.Event) { e.Type, e.Content = event.SessionStart, nil }),
			with("type", func(e *event.Event) { e.Type = "dream" }),
			with("seq", func(e *event.Event) { e.Type, e.Seq = event.Reply, 1<<63 }),
			json.RawMessage(`{"time":"noon","id":"time"}`), nil,
			event.Event{ID: "queue", Type: event.Gap, Time: w.now(), Missing: &event.Missing{Reason: event.Corrupt}},
		)))
		no := func(id, reason string) OmegaMatcher {
			return And(HaveField("ID", id), HaveField("Fate", refused), HaveField("Reason", ContainSubstring(reason)))
		}
		yes := func(id string) protocol.Result { return protocol.Result{ID: id, Fate: accepted} }
		Expect(ack.Results).To(HaveExactElements(
			no("prompt", "prompt events"), no("host", "cursor"), yes("reply"), no("folder", "its content"), yes("start"),
			no("type", "dream"), no("seq", "seq"), no("time", "malformed"), no("", "no id"), yes("queue")))
		Expect(ids(w.export())).To(ConsistOf("reply", "start", "queue"))
	})

	It("takes nothing from someone who declined", func() {
		declined, prompt := w.signIn(ada, []event.Category{}...), w.prompt("one")
		Expect(w.upload(declined, prompt, prompt.Gap(event.Excluded), usage(event.Tokens{}))).To(HaveEach(refused))
	})

	It("says when a batch is too large", func() {
		tooLarge := And(HaveField("Status", http.StatusRequestEntityTooLarge), beRefused(protocol.TooLarge))
		Expect(w.post(a.key, protocol.EventsPath, batch(make([]any, protocol.MaxBatch+1)...))).To(tooLarge)
		Expect(w.post(a.key, protocol.EventsPath, make([]byte, protocol.MaxBatchBytes+1))).To(tooLarge)
	})

	It("exports by time and then sequence, across pages", func() {
		var want []string
		var events []any
		for i := range 3 * protocol.MaxBatch {
			want = append(want, fmt.Sprint(i))
			events = append(events, with(want[i], func(e *event.Event) {
				e.Time, e.Seq = e.Time.Add(time.Duration(i/7)), uint64(i%7)
			}))
		}
		slices.Reverse(events)
		for chunk := range slices.Chunk(events, protocol.MaxBatch) {
			w.upload(a, chunk...)
		}
		Expect(ids(w.export())).To(Equal(want))
	})

	It("exports the largest events in smaller pages", func() {
		want := []string{"1", "2", "3", "4", "5"}
		for _, id := range want {
			w.upload(a, with(id, func(e *event.Event) { e.Content.Text = strings.Repeat(id, event.MaxContent) }))
		}
		Expect(ids(w.export())).To(Equal(want))
		Expect(w.ctl("audit", "list")).To(MatchRegexp(`content of 4 events.*\n.*content of 1 event`))
	})

	It("filters an export, by the team at the time", func() {
		w.ctl("people", "add", bo, "--team", "acme/eng-tools")
		w.upload(a, w.prompt("a"))
		w.ctl("people", "move", ada, "--team", "acme/eng/web")
		w.pass(time.Minute)
		middle := w.now().Format(time.RFC3339Nano)
		w.upload(a, with("b", func(e *event.Event) { e.Host, e.Session = "claude-code", "s2" }))
		w.upload(w.signIn(bo), with("c", func(e *event.Event) { e.Type = event.Reply }))
		for filter, want := range map[string]string{
			"--person ADA@example.com": "ab", "--team acme": "abc", "--team acme/eng": "ab", "--team acme/eng/web": "b",
			"--host codex": "ac", "--session s2": "b", "--type reply": "c", "--since " + middle: "bc",
			"--until " + middle: "a", "--until 9999-01-01": "abc", "--host codex --person " + ada: "a", "--since 1d": "abc",
		} {
			Expect(strings.Join(ids(w.export(strings.Fields(filter)...)), "")).To(Equal(want), filter)
		}
	})

	It("deletes content after 90 days, whatever date it claims, and keeps the rest", func() {
		w.upload(a, w.prompt("old"), with("future", func(e *event.Event) { e.Time = e.Time.Add(999 * day) }))
		w.pass(2 * day)
		w.upload(a, w.prompt("recent"))
		w.pass(89 * day)
		w.start()
		Eventually(w.log).Should(gbytes.Say("past its retention"))
		expired := And(HaveField("Content", BeNil()), HaveField("ContentExpired", true))
		Expect(w.export()).To(HaveExactElements(expired, HaveField("Content.Text", "words of recent"), expired))
		Expect(w.upload(a, w.prompt("old"))).To(ConsistOf(duplicate))
		Expect(w.rows("contents")).To(Equal(1))
	})

	It("does not open content that was moved to another event", func() {
		w.upload(a, w.prompt("one"), w.prompt("two"))
		must(w.sql().Exec("UPDATE contents SET sealed = (SELECT sealed FROM contents ORDER BY event LIMIT 1)"))
		Expect(w.try("events", "export")).To(And(exit(1, "see its log"), HaveField("Stdout", "")))
		Expect(w.log).To(gbytes.Say("content of event two: it cannot be decrypted"))
	})
})

package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server"
	"halofy-agent/server/store"
)

var _ = onEachDatabase("A budget check", func(w *world) {
	var a *account
	BeforeEach(func() {
		w.at("2027-03-10T12:00:00Z")
		w.priceFlat()
		a = w.signIn(ada)
	})
	join := func(email, team string) *account {
		w.ctl("people", "add", email, "--team", team)
		return w.signIn(email)
	}
	// admitted is the default policy's verdict on a prompt.
	admitted := func(answer protocol.Balances) bool {
		return !slices.ContainsFunc(answer.Limits, func(b protocol.Balance) bool {
			return b.Spent.Micros+b.Reserved.Micros >= *b.Micros
		})
	}

	It("says outright that no limit applies, and gives the most that models cost", func() {
		answer := w.post(a.key, protocol.CheckPath, protocol.Check{Turn: "t", Models: []string{flat, "new"}})
		Expect(answer).To(say(`"limits":[]`))
		Expect(as[protocol.Balances](answer).Rates).To(Equal(map[string]protocol.Rate{
			flat: {Input: dollar, CacheRead: dollar, CacheWrite: dollar, Output: dollar}, "new": {},
		}))
		Expect(w.post(a.device, protocol.CheckPath, protocol.Check{})).To(beRefused(protocol.UnknownKey))
	})

	It("counts for each limit just the usage that it covers", func() {
		below, beside := join(bo, "acme/eng/db"), join("cy@example.com", "acme/eng-ops")
		for _, line := range []string{
			"acme 100", "acme/eng 100", "acme/eng 100 --each", "acme/eng 100 --per week --count api-key",
			ada + " none --tokens 1M --per day", "acme/eng/db 100", bo + " 100",
		} {
			w.do("budget set " + line)
		}
		lastWeek, lastMonth := w.costing("last week", 10_000), w.costing("last month", 100_000)
		lastWeek.Time, lastMonth.Time = w.now().Add(-3*day), w.now().Add(-10*day)
		w.upload(a, lastWeek, lastMonth, w.response("unknown billing", flat, event.Tokens{Output: 1}),
			w.response("plan", flat, event.Tokens{CacheRead: 10, Billing: event.BySubscription}),
			w.response("unpriced", "new", event.Tokens{CacheWrite: 5}))
		w.upload(below, w.costing("below", 100))
		w.upload(beside, w.costing("beside", 1_000))
		Expect(w.check(a, protocol.Check{}).Limits).To(HaveExactElements(
			haveSpent(11_111), haveSpent(10_111), haveSpent(10_011), haveSpent(101),
			And(HaveField("Spent", protocol.Amount{Micros: 11, Tokens: 16}), HaveField("Unpriced", 1))))
	})

	It("counts a response once, at its highest, from a check, a replayed queue and two devices that share a home", func() {
		w.do("budget set acme 100")
		other, partial, whole := w.signIn(ada), w.costing("one", 30), w.costing("one", 70)
		Expect(w.balance(a, partial)).To(haveSpent(30))
		for _, sender := range []*account{a, other, a} {
			Expect(w.upload(sender, whole, partial)).To(HaveEach(protocol.Duplicate))
			Expect(w.balance(sender, partial, whole)).To(haveSpent(70))
		}
		Expect(w.usage("").Total.Totals).To(Equal(protocol.Totals{Input: 70, Responses: 1, Micros: 70}))
	})

	It("stores only usage that an upload would, and answers all the same", func() {
		w.do("budget set acme 100")
		elsewhere := w.costing("host", 1)
		elsewhere.Host = "cursor"
		check := protocol.Check{Usage: []json.RawMessage{[]byte(`7`)}}
		Expect(w.check(a, check, elsewhere, w.costing("negative", -1), w.prompt("p"), w.costing("good", 5)).Limits).To(
			ConsistOf(haveSpent(5)))
		Expect(w.balance(w.signIn(ada, event.Prompts), w.costing("declined", 9))).To(haveSpent(5))
		Expect(ids(w.export())).To(ConsistOf("good"))
		Expect(w.post(a.key, protocol.CheckPath, protocol.Check{Turn: "\x00"})).To(beRefused(protocol.InvalidRequest))
		Expect(w.post(a.key, protocol.CheckPath, map[string]any{"usage": make([]int, protocol.MaxBatch+1)})).To(
			beRefused(protocol.TooLarge))
	})

	It("holds a reservation for others to see, until it is released or runs out", func() {
		w.do("budget set acme 50")
		b := join(bo, "acme")
		for range 2 {
			Expect(w.check(a, protocol.Check{Turn: "t"}).Limits).To(ConsistOf(haveReserved(0)))
			w.pass(store.ReservationLife - time.Second)
			Expect(w.balance(b)).To(haveReserved(dollar / 2))
		}
		Expect(w.check(b, protocol.Check{Release: []string{"t"}}).Limits).To(ConsistOf(haveReserved(dollar / 2)))
		w.pass(time.Second)
		Expect(w.balance(b)).To(haveReserved(0))
		w.check(a, protocol.Check{Turn: "t"})
		Expect(w.check(a, protocol.Check{Release: []string{"t"}}).Limits).To(ConsistOf(haveReserved(0)))
		w.pass(time.Hour)
		w.sweep()
		Expect(w.rows("reservations")).To(BeZero())
	})

	It("reserves against every limit that the turn counts against, or against none", func() {
		w.do("budget set acme 100 --each")
		w.do("budget set acme/eng 0 --count api-key")
		w.do("budget set " + ada + " 0 --warn-only")
		w.check(a, protocol.Check{Turn: "billing unknown"})
		Expect(w.check(a, protocol.Check{Turn: "plan", Billing: event.BySubscription}).Limits).To(HaveEach(haveReserved(0)))
		Expect(w.check(a, protocol.Check{}).Limits).To(
			HaveExactElements(haveReserved(dollar), haveReserved(0), haveReserved(0)))
		Expect(w.balance(join(bo, "acme"))).To(haveReserved(0))
	})

	It("lets a turn that is under way keep its place among others", func() {
		w.do("budget set acme none --tokens 100 --reserve-tokens 60")
		for _, turn := range []string{"first", "second", "refused"} {
			w.check(a, protocol.Check{Turn: turn})
		}
		w.check(a, protocol.Check{Turn: "first"}, w.costing("one", 50))
		Expect(w.balance(a).Reserved).To(Equal(protocol.Amount{Tokens: 120}))
	})

	It("admits, of 200 turns at once on two servers, just those that there is room for", func() {
		w.do("budget set acme 100")
		w.do("budget set acme/eng 1000 --per day")
		accounts, servers := []*account{a}, []*replica{w.replica, w.start()}
		for i := range 18 {
			accounts = append(accounts, join(fmt.Sprintf("p%d@example.com", i), "acme/eng"))
		}
		w.upload(a, w.costing("most", 93*dollar+dollar/2))
		verdicts := together(200, func(i int) bool {
			check := protocol.Check{Turn: fmt.Sprint("turn ", i)}
			return admitted(servers[i%2].check(accounts[i%len(accounts)], check, w.costing(check.Turn, int64(i%3))))
		})
		Expect(slices.DeleteFunc(verdicts, func(yes bool) bool { return !yes })).To(HaveLen(7))
		Expect(w.check(a, protocol.Check{}).Limits).To(HaveEach(And(haveSpent(93_500_199), haveReserved(7*dollar))))
	})

	It("resets at the first instant of a period, whatever the zone's clocks do", func() {
		for i, c := range [][4]string{
			{"America/New_York", "day", "2027-03-14T00:00:00-05:00", "2027-03-15T00:00:00-04:00"},     // 23 hours
			{"America/Santiago", "day", "2027-04-03T00:00:00-03:00", "2027-04-04T00:00:00-04:00"},     // 23:00 twice
			{"America/Santiago", "day", "2027-09-04T00:00:00-04:00", "2027-09-05T01:00:00-03:00"},     // no midnight
			{"Australia/Lord_Howe", "week", "2027-09-27T00:00:00+10:30", "2027-10-04T00:00:00+11:00"}, // half an hour
			{"America/Havana", "day", "2027-11-06T00:00:00-04:00", "2027-11-07T00:00:00-04:00"},       // midnight twice
			{"Asia/Kathmandu", "month", "2028-02-01T00:00:00+05:45", "2028-03-01T00:00:00+05:45"},
			{"Europe/Berlin", "month", "2028-10-01T00:00:00+02:00", "2028-11-01T00:00:00+01:00"},
			{"Pacific/Kiritimati", "week", "2029-12-31T00:00:00+14:00", "2030-01-07T00:00:00+14:00"},
		} {
			By(fmt.Sprint(c))
			w.inZone(c[0])
			w.do("budget set acme 100 --per " + c[1])
			w.at(c[2])
			w.pass(-1)
			w.upload(a, w.costing(fmt.Sprint("before", i), 100))
			w.pass(1)
			w.upload(a, w.costing(fmt.Sprint("first", i), 1))
			w.at(c[3])
			w.pass(-1)
			last := w.balance(a, w.costing(fmt.Sprint("last", i), 10))
			Expect(last).To(And(haveSpent(11), HaveField("Zone", c[0])))
			Expect(last.Resets.Format(time.RFC3339)).To(Equal(c[3]))
			w.pass(1)
			Expect(w.balance(a)).To(haveSpent(0))
			w.do("budget remove acme")
		}
	})

	It("keeps the time zone for all servers, and adds days up anew when it changes", func() {
		w.do("budget set acme 100 --per day")
		w.at("2027-03-10T18:29:00Z")
		w.upload(a, w.costing("one", 1))
		w.pass(time.Minute)
		Expect(w.balance(a, w.costing("two", 10))).To(haveSpent(11))
		for _, zone := range []string{"Local", "Asia/Nowhere"} {
			var stderr strings.Builder
			args := []string{"serve", "--data", GinkgoT().TempDir(), "--listen", "127.0.0.1:0", "--time-zone", zone}
			Expect(run(context.Background(), server.Command(), args, io.Discard, &stderr)).To(Equal(1))
			Expect(stderr.String()).To(ContainSubstring("not a time zone"))
		}
		w.inZone("Asia/Kolkata")
		Expect(w.start().balance(a)).To(And(haveSpent(10), HaveField("Zone", "Asia/Kolkata")))
		Expect(w.usage("--by day").Rows).To(HaveExactElements(HaveField("Day", "2027-03-10"), HaveField("Day", "2027-03-11")))
	})

	Describe("of a device whose clock is wrong", func() {
		off := func(id string, by time.Duration) event.Event {
			e := w.costing(id, 1)
			e.Time = e.Time.Add(by)
			return e
		}
		BeforeEach(func() {
			w.do("budget set acme 100 --per day")
			w.balance(a)
			w.pass(time.Minute)
		})

		It("counts now what is dated in the future, or years ago", func() {
			w.upload(a, off("ahead", 40*day), off("reset", -20*365*day))
			Expect(w.balance(a)).To(haveSpent(2))
			Expect(w.export()).To(ContainElement(HaveField("Time", w.now().Add(40*day))))
		})

		It("counts now what is new but dated before the last check, even if an upload brought it first", func() {
			w.upload(a, off("uploaded", -2*day))
			Expect(w.balance(a, off("uploaded", -2*day), off("carried", -2*day))).To(haveSpent(2))
			Expect(w.usage("--by day").Rows).To(ConsistOf(HaveField("Day", "2027-03-10")))
		})

		It("still leaves late usage in its own day", func() {
			offline, backlog := w.costing("offline", 1), w.costing("backlog", 1)
			w.pass(2 * day)
			Expect(w.balance(a, offline)).To(haveSpent(0))
			w.upload(a, backlog)
			sharing := w.signIn(ada)
			w.balance(sharing)
			Expect(w.balance(sharing, offline, backlog)).To(haveSpent(0))
			Expect(w.usage("--by day").Rows).To(ConsistOf(And(HaveField("Day", "2027-03-10"), HaveField("Input", int64(2)))))
		})
	})
})

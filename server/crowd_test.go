package server_test

import (
	"fmt"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("A crowd of devices on two servers", func(w *world) {
	const people = 12
	var accounts []*account
	var servers []*replica
	email := func(i int) string { return fmt.Sprintf("p%d@example.com", i%people) }
	BeforeEach(func() {
		w.priceFlat()
		accounts, servers = nil, []*replica{w.replica, w.start()}
		for i := range people {
			w.do(fmt.Sprintf("people add %s --team acme/team%d", email(i), i%3))
			accounts = append(accounts, w.signIn(email(i)))
		}
	})
	denial := func(id string) event.Event {
		e := w.prompt(id)
		e.Type, e.Receipt = event.Decision, &event.Receipt{
			Outcome: event.Deny, Rules: []event.Rule{{Gate: "tool", ID: "no-destroy", Outcome: event.Deny}},
		}
		return e
	}

	It("has each event archived once and for its own person, though many share ids and a transaction", func() {
		fates := together(8*people, func(i int) []protocol.Fate {
			e := w.prompt("same")
			e.Content.Text = email(i / 8)
			return servers[i%2].upload(accounts[i/8], e, w.costing("usage", int64(1+i/8)), denial("denial"))
		})
		accepted := slices.DeleteFunc(slices.Concat(fates...), func(f protocol.Fate) bool { return f != protocol.Accepted })
		Expect(accepted).To(HaveLen(3 * people))
		for i := range people {
			Expect(w.export("--person", email(i), "--type", "prompt")).To(ConsistOf(HaveField("Content.Text", email(i))))
			Expect(w.usage("--person " + email(i)).Total.Input).To(BeEquivalentTo(1 + i))
		}
		Expect(as[admin.RuleCounts](w.root().get("/decisions/rules")).Rules).To(ConsistOf(HaveField("Times", int64(people))))
		Expect(w.rows("conversations WHERE prompts = 1 AND stopped = 1")).To(Equal(people))
	})

	It("is not failed by one whose rows the database refuses", func() {
		must(w.sql().Exec(`CREATE UNIQUE INDEX refusing ON sessions (host) WHERE name = 'refused'`))
		send := func(i int, session string) int {
			e := w.prompt("in " + session)
			e.Session = session
			return w.post(accounts[i].key, protocol.EventsPath, batch(e)).Status
		}
		Expect(send(0, "refused")).To(Equal(http.StatusOK))
		statuses := together(people, func(i int) int { return send(i, []string{"fine", "refused"}[i%2]) })
		for i, status := range statuses {
			Expect(status).To(Equal([]int{http.StatusOK, http.StatusInternalServerError}[i%2]))
		}
		Expect(w.rows("events")).To(Equal(1 + people/2))
	})

	It("is told at its very next heartbeat of what the other server changed", func() {
		told := func(i int) protocol.KeyStatus {
			a := accounts[i]
			return as[protocol.Orders](servers[1].post(a.device, protocol.HeartbeatPath, a.heartbeat())).Keys[0]
		}
		Expect(told(0).Limits).To(BeEmpty())
		w.do("budget set acme/team0 10")
		Expect(told(0).Limits).To(ConsistOf(capAt(10 * dollar)))
		w.do("budget set " + email(3) + " 5")
		Expect(told(3).Limits).To(ConsistOf(capAt(10*dollar), capAt(5*dollar)))
		Expect(told(0).Limits).To(HaveLen(1))
		Expect(told(1).Limits).To(BeEmpty())
	})

	It("uploads, checks and reports while it is administered, with no failure and no sum lost", func() {
		const rounds = 8 // one for each command
		w.do("budget set acme 1000")
		w.do("budget set acme/team0 1000 --per day")
		for i := range people {
			w.do(fmt.Sprintf("people add leaver%d@example.com --team acme/team0", i))
			a := w.signIn(fmt.Sprintf("leaver%d@example.com", i))
			w.check(a, protocol.Check{Turn: "turn"}, w.costing("last", 1))
			Expect(w.post(a.device, protocol.HeartbeatPath, a.heartbeat())).To(beOK())
		}
		work := []func(*replica, int, int){
			func(on *replica, i, round int) {
				id := fmt.Sprint("upload ", round)
				on.upload(accounts[i], w.costing(id, 1), denial("denial of "+id), w.prompt("prompt of "+id))
			},
			func(on *replica, i, round int) {
				on.check(accounts[i], protocol.Check{Turn: "turn"}, w.costing(fmt.Sprint("check ", round), 1))
			},
			func(on *replica, i, round int) {
				beat := accounts[i].heartbeat()
				beat.Device.Hostname = fmt.Sprint("laptop", round)
				Expect(on.post(accounts[i].device, protocol.HeartbeatPath, beat)).To(beOK())
			},
			func(on *replica, i, round int) {
				commands := [][]string{
					{"budget", "set", "acme", fmt.Sprint(1001 + round)},
					{"budget", "set", "acme/team0", fmt.Sprint(1001 + round), "--per", "day"},
					{"budget", "raise", "acme", "1"},
					{"people", "move", email(i), "--team", fmt.Sprint("acme/team", round%3)},
					{"roles", "set", email(i), []string{"admin", "auditor"}[round%2]},
					{"events", "export", "--person", email(i + 1)},
					{"prices", "set", "flat", "--input", "1", "--output", "1"},
					{"people", "erase", fmt.Sprintf("leaver%d@example.com", i), "--apply"},
				}
				on.ctl(commands[(i+round)%len(commands)]...)
			},
		}
		together(len(work)*people, func(n int) bool {
			for round := range rounds {
				work[n/people](servers[(n+round)%2], n%people, round)
			}
			return true
		})
		Expect(w.check(accounts[0], protocol.Check{}).Limits[0]).To(haveSpent(people + 2*people*rounds))
		Expect(w.rows("events")).To(Equal(4 * people * rounds))
		w.do("audit verify")
	})
})

package server_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/specs/fleet"
)

var _ = onEachDatabase("The summaries", func(w *world) {
	overview := func() admin.Overview { return report[admin.Overview](w, "overview") }
	funnel := func() (counts []int) {
		o := overview()
		for _, stage := range admin.Stages() {
			counts = append(counts, o.Funnel[stage])
		}
		return counts
	}

	It("follow a device through the rollout, and drop it when it is revoked", func() {
		a := w.signIn(ada)
		Expect(funnel()).To(Equal([]int{1, 0, 0, 0}))
		beat := protocol.Heartbeat{Device: laptop(), Accounts: []protocol.Account{{Name: "ada", Key: a.public()}}}
		w.orders(a, beat)
		Expect(funnel()).To(Equal([]int{1, 1, 0, 0}))
		Expect(overview().Sharing).To(Equal(map[string]int{admin.Declined: 1}))

		own := &beat.Accounts[0]
		own.Consent, own.Paused = a.Binding.Consent, true
		own.Hosts = []protocol.Inventory{{Host: "codex", Version: "1.0.0", Review: protocol.Rejected}, {Host: "nul\x00"}}
		beat.Findings = slices.Repeat([]protocol.Finding{{Code: "hooks.missing", Status: protocol.Failed}}, 2)
		w.orders(a, beat)
		Expect(funnel()).To(Equal([]int{1, 1, 1, 0}))
		Expect(overview()).To(And(HaveField("Sharing", Equal(map[string]int{admin.Paused: 1})),
			HaveField("Hosts", ConsistOf(admin.Tally{Name: "codex", Version: "1.0.0", Status: "rejected", Devices: 1})),
			HaveField("Findings", ConsistOf(admin.Tally{Name: "hooks.missing", Status: "failed", Devices: 1}))))
		Expect(w.do("devices list --finding hooks.missing --name APT --health failed")).To(ContainSubstring("laptop"))
		Expect(w.do("devices list --name l_ptop")).To(BeEmpty())

		own.Hosts[0].LastHook, beat.Findings = w.now(), nil
		w.orders(a, beat)
		Expect(funnel()).To(Equal([]int{1, 1, 1, 1}))
		Expect(overview().Findings).To(BeEmpty())

		w.pass(4 * day)
		Expect(overview().Silent).To(Equal(1))
		w.orders(a, beat) // the same as before
		Expect(overview().Silent).To(BeZero())

		w.ctl("devices", "revoke", a.Enrollment.Device)
		Expect(funnel()).To(Equal([]int{0, 0, 0, 0}))
		Expect(overview().Hosts).To(BeEmpty())
	})

	It("show a team's admin only their part of a shared device, and do not let them revoke it", func() {
		lead := w.hire(bo, "acme/ops", "admin --team acme/ops")
		adas := w.signIn(ada)
		bos := newAccount(adas.device)
		Expect(w.redeem(bos, w.ctl("claims", "new", bo))).To(beOK())
		w.orders(adas, protocol.Heartbeat{
			Device: laptop(), Accounts: []protocol.Account{{Name: "hers", Key: adas.public()}, {Name: "his", Key: bos.public()}},
			Findings: []protocol.Finding{{Code: "queue.stuck", Account: "hers"}},
		})
		for _, route := range []string{"/devices", "/devices/" + adas.Enrollment.Device} {
			Expect(lead.get(route)).To(And(say(bo), Not(say(ada)), Not(say("hers"))), route)
		}
		Expect(lead.try("devices revoke " + adas.Enrollment.Device)).To(exit(1, "outside your teams"))
	})

	It("count each event of a conversation and each rule of a decision once, however often it is sent", func() {
		a := w.signIn(ada)
		decision := w.prompt("d")
		blocked := event.Rule{Gate: "tool", ID: "no-rm", Outcome: event.Deny}
		decision.Type = event.Decision
		decision.Receipt = &event.Receipt{Outcome: event.Deny, Revision: 3, Rules: []event.Rule{
			blocked, blocked, {Gate: "tool", ID: "trial", Outcome: event.Deny, Audit: true},
		}}
		ahead := w.prompt("ahead")
		ahead.Time = w.now().Add(day)
		for range 2 {
			w.upload(a, w.prompt("p"), decision, ahead)
		}
		Expect(report[[]admin.Conversation](w, "conversations", "list")).To(HaveExactElements(
			And(HaveField("Prompts", 2), HaveField("Stopped", 1), HaveField("Latest", w.now()))))
		Expect(report[[]admin.RuleCount](w, "decisions", "rules")).To(ConsistOf(
			admin.RuleCount{Gate: "tool", Rule: "no-rm", Effect: admin.Denied, Times: 1},
			admin.RuleCount{Gate: "tool", Rule: "trial", Effect: admin.WouldDeny, Times: 1}))
		first := as[admin.RuleCounts](w.root().get("/decisions/rules?limit=1"))
		last := as[admin.RuleCounts](w.root().get("/decisions/rules?after=" + url.QueryEscape(first.Next)))
		Expect(append(first.Rules, last.Rules...)).To(ConsistOf(HaveField("Rule", "no-rm"), HaveField("Rule", "trial")))
		audited := report[[]admin.Decision](w, "decisions", "list", "--effect", "would-deny")
		Expect(audited).To(HaveExactElements(And(HaveField("Rule", "trial"), HaveField("Revision", BeEquivalentTo(3)))))
		Expect(w.ctl("conversations", "show", audited[0].Conversation)).To(MatchRegexp(`(?s)words of p.*denied:no-rm`))
		w.pass(9 * day)
		Expect(w.do("decisions rules")).To(BeEmpty())
	})

	It("agree with the full reports of a fleet, also after a change of price and of zone", func() {
		w.at("2027-02-02T12:00:00Z")
		must(fleet.Seed(context.Background(), w.config, fleet.Size{Devices: 9, Conversations: 20, Days: 3}))
		agree := func() {
			GinkgoHelper()
			spent := as[admin.Spending](w.root().get("/spending"))
			Expect(spent.Total).To(And(Equal(w.usage("--period month").Total), HaveField("Micros", BeNumerically(">", 0))))
			Expect(spent.Days).To(Equal(w.usage("--period month --by day").Rows))
			splits := map[string][]admin.Share{"person": spent.People, "model": spent.Models, "host": spent.Hosts}
			for by, shares := range splits {
				var full []admin.Share
				for _, row := range w.usage("--period month --by " + by).Rows {
					full = append(full, admin.Share{Name: *row.Field(by), Amount: protocol.Amount{
						Micros: row.Micros, Tokens: row.Input + row.CacheRead + row.CacheWrite + row.Output,
					}})
				}
				Expect(shares).To(ConsistOf(full), by)
			}
		}
		agree()
		w.do("prices set claude-sonnet-4-5 --input 9 --output 99 --reprice-since 2027-01-01")
		agree()
		w.inZone("Pacific/Kiritimati")
		agree()

		var paged []admin.Conversation
		for after := ""; len(paged) == 0 || after != ""; {
			page := as[admin.Page[admin.Conversation]](w.root().get(fmt.Sprint("/conversations?limit=7&after=", after)))
			paged, after = append(paged, page.Items...), page.Next
		}
		Expect(paged).To(And(HaveLen(20), Equal(report[[]admin.Conversation](w, "conversations", "list"))))
		Expect(paged[0].Latest).To(BeTemporally(">", paged[19].Latest.Add(time.Hour)))
	})
})

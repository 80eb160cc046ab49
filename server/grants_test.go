package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/console"
	"halofy-agent/server/store"
)

// rulesThatAllow returns a policy folder with a rule for each id, and who may grant it.
func rulesThatAllow(grants map[string]string) string {
	text := "package halofy.tool\n"
	for id, by := range grants {
		text += fmt.Sprintf("\ndeny contains {\"id\": %q, \"message\": \"Use the pipeline.\", \"grant\": %q} if "+
			"input.tool.name == \"deploy\"\n", id, by)
	}
	return folderOf(bundle.Source{"rules.rego": []byte(text)})
}

var _ = onEachDatabase("A grant", func(w *world) {
	const reason = "<b>hotfix</b> \x1b[2J\nfor the outage"
	var a *account
	BeforeEach(func() {
		a = w.signIn(ada)
		w.ctl("policy", "publish", rulesThatAllow(map[string]string{"deploy": "admin", "push": "self", "wipe": "never"}))
	})
	ask := func(rule, decision string) answer {
		return w.post(a.key, protocol.GrantsPath,
			protocol.GrantRequest{Decision: decision, Rule: rule, Host: "codex", Tool: "Bash", Reason: reason})
	}
	ticket := func(rule string) protocol.Ticket {
		GinkgoHelper()
		return as[protocol.Ticket](ask(rule, "d1"))
	}
	approved := func(flags ...string) string {
		GinkgoHelper()
		id := ticket("deploy").ID
		w.ctl(append([]string{"grants", "approve", id}, flags...)...)
		return id
	}
	// after returns the grants that are ordered once a heartbeat has reported uses.
	after := func(uses map[string]int) []protocol.Grant {
		GinkgoHelper()
		h := a.heartbeat()
		h.Accounts[0].GrantUses = uses
		return w.orders(a, h).Keys[0].Grants
	}
	listed := func() []admin.Grant { return report[[]admin.Grant](w, "grants", "list", "--all") }

	It("is requested once however often it is asked for, and by default is for one use in an hour", func() {
		tickets := together(4, func(int) protocol.Ticket { return ticket("deploy") })
		Expect(tickets).To(HaveEach(protocol.Ticket{ID: tickets[0].ID}))
		Expect(after(nil)).To(BeEmpty())
		id := approved()
		Expect(ticket("deploy").ID).To(Equal(id))
		Expect(after(nil)).To(Equal([]protocol.Grant{{ID: id, Rule: "deploy", Uses: 1, Expires: w.now().Add(time.Hour)}}))
		Expect(after(map[string]int{id: 1})).To(BeEmpty())
		Expect(ask("deploy", "d1")).To(And(beRefused(protocol.InvalidGrant), say("is spent")))
		Expect(w.audited("grant.")).To(HaveExactElements(HavePrefix(ada+" grant.request rule deploy"),
			HavePrefix("admin grant.approve rule deploy for "+ada), ada+" grant.use rule deploy, 1 of 1"))
	})

	It("takes a new reason while it waits, and keeps its link", func() {
		because := func(why string) protocol.Ticket {
			return as[protocol.Ticket](w.post(a.key, protocol.GrantsPath,
				protocol.GrantRequest{Decision: "d1", Rule: "push", Host: "codex", Reason: why}))
		}
		first := because("")
		Expect([]protocol.Ticket{because("a hotfix"), because("")}).To(HaveEach(first))
		w.ctl("grants", "approve", first.ID)
		because("too late")
		Expect(listed()).To(ConsistOf(HaveField("Reason", "a hotfix")))
	})

	It("is judged by the policy in force for the person's team", func() {
		w.ctl("people", "add", bo, "--team", "acme/ops")
		w.ctl("policy", "publish", rulesThatAllow(map[string]string{"theirs": "admin"}), "--team", "acme/ops")
		w.ctl("policy", "publish", rulesThatAllow(map[string]string{"ours": "admin"}), "--team", "acme")
		Expect(ask("ours", "d1")).To(beOK())
		Expect(ask("theirs", "d1")).To(say("has no rule"))
		Expect(ask("wipe", "d1")).To(say("allows no grants"))
		Expect(ask("floor-files", "d1")).To(say("allows no grants"))

		id := ticket("deploy").ID
		w.ctl("policy", "publish", rulesThatAllow(map[string]string{"deploy": "never"}))
		Expect(w.try("grants", "approve", id)).To(exit(1, "allows no grants"))
	})

	It("is bounded in its words, its number, its uses and its time", func() {
		long := protocol.GrantRequest{Decision: "d", Rule: "deploy", Host: "codex", Reason: strings.Repeat("a", 501)}
		Expect(w.post(a.key, protocol.GrantsPath, long)).To(say("shorten it"))
		Expect(w.post(a.device, protocol.GrantsPath, long)).To(beRefused(protocol.UnknownKey))
		Expect(ask("deploy", "")).To(beRefused(protocol.InvalidRequest))
		Expect(ask("deploy", "d\x00")).To(beRefused(protocol.InvalidRequest))
		id := ticket("deploy").ID
		for _, flag := range []string{"--uses=0", "--uses=1001", "--for=8d"} {
			Expect(w.try("grants", "approve", id, flag)).To(exit(1, "at most 7 days"))
		}
		Expect(w.try("grants", "approve", "grant_none")).To(exit(1, "no grant has the id"))

		asked := together(store.MaxPendingGrants+3, func(i int) answer { return ask("deploy", fmt.Sprint("more", i)) })
		Expect(successes(asked)).To(Equal(store.MaxPendingGrants - 1))
		w.pass(store.RequestLifetime)
		Expect(w.try("grants", "approve", id)).To(exit(1, "already expired"))
		Expect(ask("deploy", "later")).To(beOK())
		Expect(report[[]admin.Grant](w, "grants", "list", "--person", ada)).To(HaveLen(1))
	})

	It("goes to the key that asked, and only that key can spend it", func() {
		id := approved()
		sibling, elsewhere := newAccount(a.device), w.signIn(ada)
		Expect(w.redeem(sibling, w.ctl("claims", "new", ada))).To(beOK())
		for _, other := range []*account{sibling, elsewhere} {
			h := other.heartbeat()
			h.Accounts[0].GrantUses = map[string]int{id: 1}
			Expect(w.orders(other, h).Keys).To(ConsistOf(HaveField("Grants", BeEmpty())))
		}
		h := a.heartbeat()
		h.Accounts[0].GrantUses = map[string]int{id: 1}
		Expect(w.orders(elsewhere, h).Keys).To(BeEmpty())
		Expect(after(nil)).To(HaveLen(1))
	})

	It("counts uses upwards only, and no further than it allows", func() {
		id := approved("--uses", "3")
		for _, count := range []int{2, 2, 1, -5} {
			Expect(after(map[string]int{id: count})).To(HaveLen(1))
			Expect(listed()).To(ConsistOf(HaveField("Used", 2)))
		}
		Expect(after(map[string]int{id: 99})).To(BeEmpty())
		Expect(listed()).To(ConsistOf(And(HaveField("Used", 3), HaveField("State", admin.GrantSpent))))
		Expect(w.audited("grant.use")).To(HaveLen(2))
	})

	DescribeTable("leaves the orders, but a late use is counted,", func(end func(id string), state admin.GrantState) {
		id := approved("--for", "10m", "--uses", "2")
		end(id)
		Expect(after(map[string]int{id: 1})).To(BeEmpty())
		Expect(listed()).To(ConsistOf(And(HaveField("State", state), HaveField("Used", 1))))
		Expect(w.try("grants", "approve", id)).To(exit(1, "already "+string(state)))
	},
		Entry("when it expires", func(string) { w.pass(10 * time.Minute) }, admin.GrantExpired),
		Entry("when it is revoked", func(id string) { w.ctl("grants", "revoke", id) }, admin.GrantRevoked),
		Entry("when its sign-in is revoked", func(string) { w.ctl("keys", "revoke", ada) }, admin.GrantRevoked),
		Entry("when its key is signed in by someone else", func(string) {
			w.ctl("people", "add", bo, "--team", "acme")
			Expect(w.redeem(a, w.ctl("claims", "new", bo))).To(beOK())
		}, admin.GrantRevoked),
	)

	It("stays denied", func() {
		id := ticket("deploy").ID
		w.ctl("grants", "deny", id)
		Expect(ask("deploy", "d1")).To(say("is denied"))
		Expect(w.try("grants", "approve", id)).To(exit(1, "already denied"))
		Expect(after(map[string]int{id: 1})).To(BeEmpty())
		Expect(w.audited("grant.")).To(HaveExactElements(ContainSubstring("request"), HavePrefix("admin grant.deny")))
	})

	It("keeps its reason encrypted, as text in a terminal, and only as long as content", func() {
		ticket("deploy")
		Expect(listed()).To(ConsistOf(HaveField("Reason", reason)))
		Expect(w.ctl("grants", "list")).To(And(HaveSuffix("[2J for the outage"), Not(ContainSubstring("\x1b"))))
		var sealed []byte
		Expect(w.sql().QueryRow("SELECT sealed FROM grants").Scan(&sealed)).To(Succeed())
		Expect(string(sealed) + w.ctl("audit", "list")).NotTo(ContainSubstring("outage"))

		w.pass(91 * day)
		w.sweep()
		Expect(listed()).To(ConsistOf(HaveField("Reason", "")))
	})

	Describe("that its rule lets the person approve", func() {
		var t protocol.Ticket
		BeforeEach(func() {
			Expect(w.setPassword(w.ctl("people", "invite", ada), passphrase)).To(beOK())
			t = ticket("push")
		})
		approve := func(email, password string, headers ...string) answer {
			return w.submit(t.URL, url.Values{"email": {email}, "password": {password}, "action": {"approve"}}, headers...)
		}

		It("has a page that says what is asked, and gives one use in a short time", func() {
			Expect(ticket("push")).To(Equal(t))
			Expect(w.open(t.URL)).To(And(say(">push<"), say("Use the pipeline."), say(">laptop<"), say(">ada<"),
				say("&lt;b&gt;hotfix"), Not(say("<b>"))))
			Expect(approve("ADA@example.com", passphrase)).To(And(beOK(), say("Allowed once")))
			Expect(after(nil)).To(Equal([]protocol.Grant{
				{ID: t.ID, Rule: "push", Uses: 1, Expires: w.now().Add(store.SelfGrantLifetime)},
			}))
			Expect(approve(ada, passphrase)).To(say("already approved"))
			Expect(w.audited("grant.approve")).To(ConsistOf(HavePrefix(ada)))
		})

		It("is approved by nobody else, from no other site, and not by guessing", func() {
			Expect(w.setPassword(w.ctl("people", "add", bo, "--team", "acme/eng"), passphrase)).To(beOK())
			Expect(approve(bo, passphrase)).To(say("Only the person who asked"))
			Expect(approve(ada, passphrase, "Sec-Fetch-Site", "cross-site").Status).To(Equal(http.StatusForbidden))
			Expect(w.open("/grant/" + t.ID).Status).To(Equal(http.StatusNotFound))
			for range console.MaxWrongPasswords {
				Expect(approve(ada, "guess").Status).To(Equal(http.StatusUnauthorized))
			}
			Expect(approve(ada, passphrase).Status).To(Equal(http.StatusTooManyRequests))
			Expect(after(nil)).To(BeEmpty())
		})

		It("can be refused there", func() {
			Expect(w.submit(t.URL, url.Values{"action": {"deny"}})).To(And(beOK(), say("Request refused")))
			Expect(approve(ada, passphrase)).To(say("already denied"))
		})

		It("needs an administrator once the rule says so", func() {
			w.ctl("policy", "publish", rulesThatAllow(map[string]string{"push": "admin"}))
			Expect(approve(ada, passphrase)).To(say("now needs an administrator"))
			Expect(after(nil)).To(BeEmpty())
		})
	})
})

package server_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

func (w *world) activityOf(a *account) protocol.Activity {
	GinkgoHelper()
	return as[protocol.Activity](w.post(a.key, protocol.ActivityPath, protocol.ActivityQuery{}))
}

// ownExport returns every page of an account's export.
func (w *world) ownExport(a *account, ticket string) (all string) {
	GinkgoHelper()
	for query := (protocol.ExportQuery{Ticket: ticket}); ; {
		answer := w.post(a.key, protocol.ExportPath, query)
		if all, query.After = all+answer.Body, as[protocol.Export](answer).Next; query.After == "" {
			return all
		}
	}
}

var _ = onEachDatabase("A person's own data", func(w *world) {
	var laptop, desktop, other *account
	BeforeEach(func() {
		w.setPassword(w.ctl("people", "add", bo, "--team", "acme/ops"), passphrase)
		laptop, desktop, other = w.signIn(ada), w.signIn(ada), w.signIn(bo)
		first, second := w.prompt("a1"), w.prompt("a2")
		first.Redactions, first.Redacted = 2, map[string]int{"github-pat": 2}
		second.Redactions, second.Redacted = first.Redactions, first.Redacted
		w.upload(laptop, first, second, w.prompt("a3"))
		w.upload(desktop, w.prompt("a4"))
		w.upload(other, w.prompt("b1"))
	})

	It("is counted over all of their devices, and nobody else's", func() {
		activity := w.activityOf(desktop)
		Expect(activity.SignIns).To(HaveLen(2))
		Expect(activity.Holdings.Sessions).To(BeEquivalentTo(1))
		Expect(activity.Holdings.Events).To(HaveExactElements(
			And(HaveField("WithContent", int64(3)), HaveField("Redacted", map[string]int{"github-pat": 4})),
			And(HaveField("Count", int64(1)), HaveField("Redactions", int64(0)))))
	})

	It("counts what the gateway kept from a provider apart from what the archive lacks", func() {
		found := func(id, cause string) event.Event {
			return event.Event{ID: id, Type: event.Decision, Time: w.now(), Host: "codex", Cause: cause, Receipt: &event.Receipt{
				Found: []event.Found{{Kind: "iban", Action: event.Redact, Count: 3}, {Action: event.Leave, Count: 1}},
			}}
		}
		w.upload(other, found("d1", hosts.Relayed), found("d2", hosts.Relayed), found("d3", ""))
		Expect(w.activityOf(other).Holdings.Events).To(ContainElement(HaveField("Screened", map[string]int{"iban": 6})))
	})

	It("shows each read to its subject, latest first, and none that was of someone else", func() {
		w.export("--person", bo)
		Expect(w.activityOf(laptop).Views).To(BeEmpty())
		w.export()
		w.export()
		w.pass(time.Hour)
		draft := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(draft, "rules.rego"), []byte(rule), 0o600)).To(Succeed())
		w.ctl("policy", "replay", draft)
		w.pass(time.Second)
		w.export("--session", "s1")
		view := func(how protocol.Reading, items int64, session string) OmegaMatcher {
			return And(HaveField("Viewer", "admin"), HaveField("How", how), HaveField("Items", items),
				HaveField("Session", session))
		}
		Expect(w.activityOf(laptop).Views).To(HaveExactElements(
			view(protocol.ReadExport, 4, "s1"), view(protocol.ReadReplay, 4, ""), view(protocol.ReadExport, 8, "")))
	})

	It("is exported with content only to the request that they have approved themselves", func() {
		Expect(w.ownExport(laptop, "")).To(And(
			ContainSubstring(`"a4"`), Not(ContainSubstring("words")), Not(ContainSubstring(bo))))
		takeout := as[protocol.Takeout](w.post(laptop.key, protocol.TakeoutPath, struct{}{}))
		fetch := func(a *account, ticket string) answer {
			return w.post(a.key, protocol.ExportPath, protocol.ExportQuery{Ticket: ticket})
		}
		approve := func(email, password string) answer {
			return w.submit(takeout.Link, url.Values{"action": {"approve"}, "email": {email}, "password": {password}})
		}
		w.setPassword(w.ctl("people", "invite", ada), passphrase)
		Expect(w.open(takeout.Link)).To(say(takeout.Code))
		Expect(approve(bo, passphrase)).To(say("the person whose data it is"))
		Expect(approve(ada, "a wrong password")).NotTo(beOK())
		Expect(as[protocol.Export](fetch(laptop, takeout.Ticket))).To(Equal(protocol.Export{Pending: true}))

		Expect(approve(ada, passphrase)).To(say("Export approved"))
		Expect(fetch(laptop, "another ticket")).To(beRefused(protocol.InvalidGrant))
		Expect(fetch(desktop, takeout.Ticket)).To(beRefused(protocol.InvalidGrant))
		Expect(w.ownExport(laptop, takeout.Ticket)).To(And(
			ContainSubstring("words of a1"), ContainSubstring("words of a4"), Not(MatchRegexp(`[" ]b1"`))))
		w.pass(store.TakeoutLifetime)
		Expect(fetch(laptop, takeout.Ticket)).To(beRefused(protocol.InvalidGrant))

		takeout = as[protocol.Takeout](w.post(laptop.key, protocol.TakeoutPath, struct{}{}))
		Expect(w.submit(takeout.Link, url.Values{"action": {"deny"}})).To(say("Nothing was exported"))
		Expect(fetch(laptop, takeout.Ticket)).To(beRefused(protocol.AccessDenied))
	})

	It("takes nothing new under a consent to a narrower disclosure, but for usage under a budget", func() {
		usage := func(id string) event.Event {
			return event.Event{ID: id, Type: event.Usage, Time: w.now(), Host: "codex", Tokens: &event.Tokens{Input: 1}}
		}
		queued := w.prompt("queued")
		w.pass(time.Minute)
		w.ctl("retention", "set", "365", "--apply")
		w.pass(time.Minute)
		Expect(w.upload(laptop, queued, w.prompt("new"), usage("u1"))).
			To(HaveExactElements(protocol.Accepted, protocol.Refused, protocol.Refused))
		w.ctl("budget", "set", ada, "10", "--per", "day")
		Expect(w.upload(laptop, w.prompt("new"), usage("u2"))).To(HaveExactElements(protocol.Refused, protocol.Accepted))
	})
})

var _ = onEachDatabase("A shared setup", func(w *world) {
	var a *account
	offer := protocol.SetupScopes{Scopes: []protocol.SetupScope{{ID: "one", Label: "App", Host: "codex"}}}
	file := protocol.SetupFile{Scope: "one", Name: "project/AGENTS.md", Kind: "instructions", Text: "Be \x1b[1mbrief."}
	asked := func() *protocol.SetupRequest {
		return as[protocol.Orders](w.post(a.device, protocol.HeartbeatPath, a.heartbeat())).Keys[0].Setup
	}
	answerWith := func(request string, files ...protocol.SetupFile) answer {
		return w.post(a.key, protocol.SetupReportPath, protocol.SetupReport{Request: request, Files: files})
	}
	BeforeEach(func() {
		a = w.signIn(ada)
		Expect(w.post(a.key, protocol.SetupScopesPath, offer)).To(beOK())
	})

	It("is taken only with the category, in answer to a request that stands, and within the limits", func() {
		Expect(w.post(w.signIn(ada, event.Prompts).key, protocol.SetupScopesPath, offer)).To(say("does not cover"))
		Expect(answerWith("", file)).To(beRefused(protocol.InvalidGrant))
		Expect(w.try("setup", "request", ada, "--scope", "other")).To(exit(1, "offers no scope"))
		w.ctl("setup", "request", ada, "--scope", "app")
		request, absolute, large := asked().ID, file, file
		absolute.Name, large.Text = "/home/ada/AGENTS.md", strings.Repeat("a", 11<<10)
		Expect(answerWith(request, absolute)).To(beRefused(protocol.InvalidRequest))
		Expect(answerWith(request, large, large)).To(beRefused(protocol.InvalidRequest))

		w.pass(store.SetupRequestLifetime)
		Expect(asked()).To(BeNil())
		Expect(answerWith(request, file)).To(beRefused(protocol.InvalidGrant))
		Expect(report[[]admin.Setup](w, "setup", "list")).To(ConsistOf(HaveField("State", admin.SetupUnavailable)))
	})

	It("is sealed, shown as text, and goes with retention or with its scope", func() {
		share := func() {
			w.ctl("setup", "request", ada)
			Expect(answerWith(asked().ID, file)).To(beOK())
		}
		share()
		Expect(asked()).To(BeNil())
		var sealed []byte
		Expect(w.sql().QueryRow("SELECT sealed FROM setup_reports").Scan(&sealed)).To(Succeed())
		Expect(string(sealed)).NotTo(ContainSubstring("brief"))
		Expect(w.ctl("setup", "show", ada)).To(And(ContainSubstring("brief"), Not(ContainSubstring("\x1b"))))
		Expect(w.activityOf(a).Views).To(ConsistOf(HaveField("How", protocol.ReadSetup)))

		w.pass(91 * day)
		w.sweep()
		Expect(w.rows("setup_reports")).To(BeZero())
		share()
		Expect(w.post(a.key, protocol.SetupScopesPath, protocol.SetupScopes{})).To(beOK())
		Expect(w.rows("setup_reports") + w.rows("setups")).To(BeZero())
	})
})

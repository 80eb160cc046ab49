package server_test

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/specs/fleet"
)

// tour follows the links from the front page, one for each kind of address, and returns the pages by those kinds.
func (b *browser) tour() map[string]answer {
	GinkgoHelper()
	pages, queue := map[string]answer{}, []string{"/"}
	links, ids := regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`), regexp.MustCompile(`/[^/]*[\d@_][^/]*$`)
	for i := 0; i < len(queue); i++ {
		kind := ids.ReplaceAllString(must(url.Parse(queue[i])).Path, "/ID")
		if _, seen := pages[kind]; seen {
			continue
		}
		pages[kind] = b.open(queue[i])
		Expect(pages[kind]).To(beOK(), queue[i])
		for _, link := range links.FindAllStringSubmatch(pages[kind].Body, -1) {
			queue = append(queue, html.UnescapeString(link[1]))
		}
	}
	return pages
}

// act opens an action's form, and posts it.
func (b *browser) act(link string, fields ...string) answer {
	GinkgoHelper()
	Expect(b.open(link)).To(beOK())
	form := url.Values{}
	for pair := range slices.Chunk(fields, 2) {
		form.Set(pair[0], pair[1])
	}
	return b.submit(link, form)
}

func (w *world) signedInAs(email, role string) *browser {
	GinkgoHelper()
	w.do("roles set " + email + " " + role)
	return w.browser(email)
}

var _ = onEachDatabase("The console", func(w *world) {
	It("shows each role only pages and buttons that work for it, and refuses it the rest", func() {
		w.at("2027-01-21T15:00:00Z") // the fleet depends on the day of the week
		must(fleet.Seed(context.Background(), w.config, fleet.Size{Devices: 15, Conversations: 24, Days: 1}))
		const someone = "ana.novak@example.com" // who is in acme/eng/platform
		owner := w.signedInAs(ada, "owner --content").tour()
		Expect(owner).To(And(HaveKey("/conversations/ID"), HaveKey("/do/roll-back"), HaveKey("/do/approve-grant")))

		b := w.browser(someone)
		member := b.tour()
		Expect(member).To(And(HaveKey("/me/conversations/ID"), HaveKey("/me/export")))
		for kind := range member {
			Expect(kind).To(Or(Equal("/"), HavePrefix("/me"), Equal("/do/revoke-mine")))
		}
		for kind := range owner {
			path := strings.Replace(kind, "ID", "1", 1)
			if kind != "/" && kind != "/overview" && !strings.HasPrefix(kind, "/me") {
				Expect(b.open(path)).To(HaveField("Status", http.StatusForbidden), path)
				if strings.HasPrefix(kind, "/do/") {
					Expect(b.submit(path, url.Values{})).To(HaveField("Status", http.StatusForbidden), path)
				}
			}
		}

		w.do("roles set " + someone + " auditor")
		auditor := b.tour()
		Expect(auditor).To(And(HaveKey("/audit"), HaveKey("/do/verify")))
		delete(auditor, "/do/verify")
		delete(auditor, "/do/revoke-mine")
		Expect(auditor).NotTo(HaveKey(HavePrefix("/do/")))
		Expect(auditor["/conversations"]).NotTo(say(`name="words"`))
		Expect(b.open("/conversations?words=checkout")).To(HaveField("Status", http.StatusForbidden))

		w.do("roles set " + someone + " member")
		w.do("roles set " + someone + " admin --team acme/eng/platform")
		lead := b.tour()
		Expect(lead).To(And(HaveKey("/do/set-budget"), Not(HaveKey("/audit")), Not(HaveKey("/do/roll-back"))))
		for kind, page := range lead {
			Expect(page.Body).NotTo(MatchRegexp(`okafor|patel|reyes|acme/data`), kind)
		}
	})

	It("says what to do next on every page of a new server, and has no script or outside address", func() {
		pages := w.signedInAs(ada, "owner --content").tour()
		for _, kind := range strings.Fields("/overview /devices /conversations /usage /budgets /subscriptions " +
			"/decisions /grants /policy /content /me") {
			Expect(pages[kind].Body).To(MatchRegexp(`(?s)class="empty".*?(<code>halofy|Set a budget)`), kind)
		}
		for kind, page := range pages {
			Expect(page.Header.Get("Content-Security-Policy")).To(HavePrefix("default-src 'none';"), kind)
			Expect(page.Body).NotTo(MatchRegexp(`<script|style=|(src|href)="[^/#]`), kind)
		}
	})

	It("shows a conversation with its gaps, as text, and only to those who may read it", func() {
		a, reader := w.signIn(ada), w.hireBrowser(bo, "auditor")
		prompt, lost := w.prompt("p"), w.prompt("lost")
		prompt.Content.Text = `<script>alert("hi")</script>`
		overflow := event.Event{ID: "o", Type: event.Gap, Time: w.now()}
		overflow.Missing = &event.Missing{Reason: event.Overflow, Count: 7}
		w.upload(a, prompt, lost.Gap(event.Oversized), overflow)
		link := "/conversations/" + report[[]admin.Conversation](w, "conversations", "list")[0].ID
		Expect(reader.open(link)).To(And(say("Hidden from your role"), Not(say("alert")),
			say("One prompt is missing here: it was over the size limit"), say("7 events are missing here")))
		Expect(reader.open("/me" + link)).To(HaveField("Status", http.StatusNotFound))
		own := w.browser(ada)
		Expect(own.open("/me")).NotTo(say(bo))

		w.do("roles set " + bo + " auditor --content")
		Expect(reader.open(link)).To(And(say("&lt;script&gt;alert(&#34;hi&#34;)"), Not(say("<script"))))
		Expect(own.open("/me")).To(say(bo + "</strong> read a conversation"))
		Expect(own.open("/me/export").Body).To(ContainSubstring(`"text":"<script>`))
		w.pass(91 * day)
		w.sweep()
		Expect(w.browser(bo).open(link)).To(say("Deleted at the end of its retention"))
	})

	It("shows a loss that falls between two pages of a conversation, once", func() {
		a, events := w.signIn(ada), []any{}
		for i := range 301 {
			if w.pass(time.Second); i == 300 {
				lost := event.Event{ID: "o", Type: event.Gap, Time: w.now().Add(-time.Millisecond)}
				lost.Missing = &event.Missing{Reason: event.Overflow, Count: 7}
				events = append(events, lost)
			}
			events = append(events, w.prompt(fmt.Sprint("p", i)))
		}
		w.upload(a, events...)
		reader, id := w.hireBrowser(bo, "auditor"), report[[]admin.Conversation](w, "conversations", "list")[0].ID
		next := as[admin.Page[admin.Record]](w.root().get("/conversations/" + id + "/events?limit=300")).Next
		Expect(reader.open("/conversations/" + id)).NotTo(say("7 events are missing"))
		Expect(reader.open("/conversations/" + id + "?after=" + url.QueryEscape(next))).To(say("7 events are missing"))
	})

	It("lists no conversation for a host that was only opened and closed", func() {
		a, opened, reply := w.signIn(ada), w.prompt("start"), w.prompt("reply")
		opened.Type, opened.Content, reply.Type = event.SessionStart, nil, event.Reply
		w.upload(a, opened)
		Expect(report[[]admin.Conversation](w, "conversations", "list")).To(BeEmpty())
		w.upload(a, reply)
		Expect(report[[]admin.Conversation](w, "conversations", "list")).To(HaveLen(1))
	})

	It("splits a team's usage into the teams below it and its direct members", func() {
		w.priceFlat()
		w.do("people add " + bo + " --team acme")
		bos := newAccount(w.signIn(ada).device)
		Expect(w.redeem(bos, w.ctl("claims", "new", bo))).To(beOK())
		w.upload(bos, w.costing("b", 3_000_000))
		w.upload(w.signIn(ada), w.costing("a", 1_000_000))
		Expect(as[admin.Spending](w.root().get("/spending")).Teams).To(HaveExactElements(
			And(HaveField("Name", "acme"), HaveField("Direct", true), HaveField("Micros", int64(3_000_000))),
			And(HaveField("Name", "acme/eng"), HaveField("Direct", false), HaveField("Micros", int64(1_000_000)))))
		Expect(w.signedInAs(ada, "owner").open("/usage")).To(say("(direct members)"))
	})

	It("puts the audit log's filters and amounts into words, as halofyctl does", func() {
		w.upload(w.signIn(ada), w.prompt("p"))
		w.do("events export --team acme --type prompt")
		w.do("budget set acme/eng 2000 --grace 1h")
		for _, shown := range []string{w.signedInAs(ada, "owner").open("/audit").Body, w.do("audit list")} {
			Expect(shown).To(And(ContainSubstring("content of 1 events, team acme, type prompt"),
				MatchRegexp(`per month, \$2,000.00, .*grace 1h`), Not(ContainSubstring("{"))))
		}
	})

	It("says of a silent device only that it was not seen", func() {
		a := w.signIn(ada)
		w.orders(a, a.heartbeat())
		Expect(w.signedInAs(ada, "admin").open("/devices")).To(say("Online"))
		w.pass(4 * day)
		b := w.browser(ada)
		Expect(b.open("/devices?host=codex&version=1")).NotTo(say(`href="/devices?version=1"`)) // which would be refused
		Expect(b.open("/overview")).To(say("Not seen for over 3 days"))
		Expect(b.open("/devices?health=silent")).To(And(say("laptop"), say("Not seen since"), Not(say("ninstalled"))))
		Expect(b.open("/devices")).NotTo(say(`"tag good"`))
	})

	It("leaves no version or finding out of the overview, however many there are", func() {
		a := w.signIn(ada)
		beat, wanted := a.heartbeat(), []OmegaMatcher{}
		for i := range 14 {
			version, code := fmt.Sprintf("1.%d.0", i), fmt.Sprint("some.", string(rune('a'+i)))
			beat.Accounts[0].Hosts = append(beat.Accounts[0].Hosts, protocol.Inventory{Host: "codex", Version: version})
			beat.Findings = append(beat.Findings, protocol.Finding{Code: code, Status: protocol.Failed})
			wanted = append(wanted, say(">"+version+"</a>"), say("finding="+code))
		}
		w.orders(a, beat)
		Expect(w.signedInAs(ada, "auditor").open("/overview")).To(And(wanted...))
	})

	It("counts as stopped only what a rule denied, since a call that was asked about may have run", func() {
		a := w.signIn(ada)
		for _, outcome := range []event.Outcome{event.Deny, event.Ask} {
			decision := w.prompt(string(outcome))
			decision.Type, decision.Receipt = event.Decision, &event.Receipt{
				Outcome: outcome, Rules: []event.Rule{{Gate: "tool", ID: "careful", Outcome: outcome}},
			}
			w.upload(a, decision)
		}
		Expect(w.browser(ada).open("/me/conversations")).To(say(">1 stopped"))
	})

	It("does not take usage that went unreported for a model without a price", func() {
		lost := w.costing("u", 1)
		w.upload(w.signIn(ada), lost.Gap(event.NoTranscript))
		Expect(w.browser(ada).open("/me")).To(And(say("Not reported"), Not(say("No price"))))
	})

	It("keeps the filters on the page when one of them is mistyped", func() {
		b := w.signedInAs(ada, "owner --content")
		for _, link := range strings.Fields("/conversations?words=x&person= /conversations?person= /decisions?person= " +
			"/subscriptions?person= /budgets?scope=") {
			Expect(b.open(link+"ana")).To(And(
				HaveField("Status", BeElementOf(400, 404)), say(`value="ana"`), say(`role="alert"`)), link)
		}
	})

	It("sets, changes, raises and removes a budget, and keeps what was typed when it is refused", func() {
		b := w.signedInAs(ada, "admin")
		Expect(b.act("/do/set-budget", "scope", "acme", "per", "week", "dollars", "1.000")).To(And(
			HaveField("Status", http.StatusBadRequest), say("could stand for thousands"), say(`value="1.000"`)))
		Expect(b.act("/do/set-budget", "scope", " Acme ", "per", "week", "dollars", "$1,200.50", "warn", "on")).
			To(say("acme has"))
		Expect(b.open("/budgets")).NotTo(say("acme has"))
		budget := func() admin.Budget { return as[admin.Page[admin.Budget]](w.root().get("/budgets")).Items[0] }
		Expect(budget()).To(And(HaveField("Micros", HaveValue(BeEquivalentTo(1_200_500_000))), HaveField("WarnOnly", true)))
		id := "?id=" + budget().ID
		Expect(b.act("/do/raise-budget"+id, "dollars", "100")).To(say("Raised"))
		Expect(b.open("/do/set-budget" + id)).To(say(`value="1200.50"`))
		Expect(b.act("/do/set-budget"+id, "tokens", "5M")).To(say("acme has 5M tokens a week"))
		Expect(b.submit("/do/remove-budget"+id, url.Values{"csrf": {"wrong"}})).To(HaveField("Status", http.StatusForbidden))
		Expect(b.act("/do/remove-budget" + id)).To(say("No budgets yet"))
	})

	It("enrolls and revokes a device, and adds, moves, promotes and offboards a person", func() {
		b := w.signedInAs(ada, "owner")
		token := regexp.MustCompile(`enroll_token: (\w+)`).FindStringSubmatch(b.act("/do/enroll", "lifetime", "60").Body)[1]
		device := as[protocol.Enrollment](w.enroll(newKey(), token)).Device
		Expect(b.act("/do/revoke-device?id=" + device)).To(say("This device was revoked"))

		whom := "?person=" + bo
		Expect(b.act("/do/add-person", "email", bo, "teams", "acme/ops")).To(say("/invite/"))
		Expect(b.act("/do/move"+whom, "teams", "acme/ops, acme/eng")).To(say("is in acme/ops, acme/eng"))
		Expect(b.act("/do/role"+whom, "role", "auditor", "team", "acme/ops")).To(say("is now: auditor of acme/ops"))
		first, second := w.signIn(bo), w.signIn(bo)
		keys := report[[]admin.Key](w, "keys", "list")
		Expect(b.act("/do/revoke-sign-in" + whom + "&id=" + keys[0].ID)).To(say("Revoked the sign-in"))
		Expect(w.post(first.key, protocol.EventsPath, batch())).To(beShutOut())
		Expect(b.act("/do/offboard" + whom)).To(say("revoked 1 sign-in"))
		Expect(w.post(second.key, protocol.EventsPath, batch())).To(beShutOut())
		Expect(b.act("/do/reinstate" + whom)).To(say("can sign in again"))
		Expect(b.act("/do/verify")).To(say("The audit log is intact"))
	})

	It("widens, ends and promotes a stage, and withdraws content", func() {
		b := w.signedInAs(ada, "admin")
		stage := func() {
			Expect(w.root().post("/policy", admin.Publish{
				Files: map[string][]byte{"r.rego": []byte(rule)}, Stage: &admin.Audience{Percent: new(10)},
			})).To(beOK())
		}
		stage()
		Expect(b.act("/do/stage", "teams", "acme/eng", "percent", "50")).To(say("acme/eng, 50% of others"))
		Expect(b.act("/do/abort")).NotTo(say("/do/promote"))
		stage()
		Expect(b.open("/do/promote")).To(say("<ins>package halofy.tool"))
		b.act("/do/promote")
		Expect(as[admin.Status](w.root().get("/policy/status")).Layers).To(HaveExactElements(HaveField("Files", 1)))

		Expect(w.root().post("/content", admin.Publication{
			Team: "acme", Kind: protocol.Knowledge, Bodies: map[string]string{"a.md": "# <b>A</b>\n"},
		})).To(beOK())
		const which = "?team=acme&kind=knowledge&name=a.md"
		Expect(b.open("/content/item" + which)).To(say("# &lt;b&gt;A"))
		Expect(b.act("/do/withdraw" + which)).To(say("Nothing is published"))
	})

	It("explains an address that it cannot use", func() {
		b := w.signedInAs(ada, "owner --content")
		for link, cause := range map[string]string{
			"/devices?health=fine": "health cannot be", "/devices?name=%00": "not printable", "/devices?shape=x": "no parameter",
			"/people/%00": "not printable", "/conversations/x": "No conversation has", "/usage?month=May": "not a month",
			"/conversations?words=%3F": "no word to search for", "/decisions?after=x": "earlier page",
			"/policy/9": "no revision 9", "/overview?team=nowhere": "no team nowhere", "/do/promote": "No stage is running",
			"/do/remove-budget?id=acme": "no such budget", "/me/views?after=x": "earlier page",
			"/people?after=%00": "not printable",
		} {
			Expect(b.open(link)).To(And(HaveField("Status", BeElementOf(400, 404)), say(cause)), link)
		}
	})
})

// hireBrowser adds a person to acme with a role, and signs their browser in.
func (w *world) hireBrowser(email, role string) *browser {
	GinkgoHelper()
	w.ctl("people", "add", email, "--team", "acme")
	return w.signedInAs(email, role)
}

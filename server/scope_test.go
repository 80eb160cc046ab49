package server_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// The team acme/engine starts as acme/eng does, and is not below it.
const (
	outsider    = "outsider@example.com"
	outsideTeam = "acme/engine"
)

// side is a person, with one of all that a person can have.
type side struct {
	email, team                              string
	device, key, grant, budget, conversation string
}

// twoSides is ada in acme/eng, and the outsider.
type twoSides struct{ inside, outside side }

func (w *world) twoTeams() twoSides {
	GinkgoHelper()
	w.ctl("people", "add", outsider, "--team", outsideTeam)
	w.ctl("policy", "publish", rulesThatAllow(map[string]string{"deploy": "admin"}))
	w.priceFlat()
	furnish := func(email, team, words string) side {
		a := newAccount(newKey())
		a.Device.Hostname = words + "-laptop"
		a.Binding = as[protocol.Binding](w.redeem(a, w.ctl("claims", "new", email)))
		prompt := w.prompt("one")
		prompt.Session, prompt.Content.Text = words+"-session", "common "+words+"-secret"
		denial := prompt
		denial.ID, denial.Type, denial.Receipt = "three", event.Decision, &event.Receipt{
			Outcome: event.Deny, Rules: []event.Rule{{Gate: "tool", ID: words + "-rule", Outcome: event.Deny}},
		}
		Expect(w.upload(a, prompt, denial, w.costing("two", dollar))).To(HaveEach(protocol.Accepted))
		beat := a.heartbeat()
		beat.Device = a.Device
		w.orders(a, beat)
		Expect(w.post(a.key, protocol.SubscriptionsPath,
			[]protocol.Subscription{{Host: "codex", Kind: event.ByAPIKey, Time: w.now()}})).To(beOK())
		grant := as[protocol.Ticket](w.post(a.key, protocol.GrantsPath,
			protocol.GrantRequest{Decision: "d1", Rule: "deploy", Host: "codex"}))
		w.do("budget set " + email + " 10 --per day")
		key := report[[]admin.Key](w, "keys", "list", "--person", email)[0]
		budget := report[admin.Budget](w, "budget", "set", team, "100", "--per", "month")
		Expect(w.root().post("/content", admin.Publication{
			Team: team, Kind: protocol.Instructions, Bodies: map[string]string{"instructions": "# For the " + words},
		})).To(beOK())
		conversation := as[admin.Page[admin.Conversation]](w.root().get("/conversations?person=" + email)).Items[0]
		return side{email, team, key.Device, key.ID, grant.ID, budget.ID, conversation.ID}
	}
	two := twoSides{furnish(ada, "acme/eng", "inside"), furnish(outsider, outsideTeam, "outside")}
	w.do("budget set acme 500 --per week --each")
	return two
}

func (s side) names() []string { return []string{s.email, s.team, s.device, s.key, s.grant, s.budget} }

// readings returns ways to ask a GET: plainly, and about each thing of either side in each parameter.
func (two twoSides) readings(o operation) (paths []string) {
	names := slices.Concat(two.inside.names(), two.outside.names(),
		[]string{"acme", two.inside.conversation, two.outside.conversation})
	if o.at("") != o.Path {
		for _, name := range names {
			paths = append(paths, o.at(name))
		}
		return paths
	}
	paths = []string{o.Path}
	if o.takes("kind") && o.takes("name") {
		paths = append(paths, o.Path+"?kind=instructions&name=instructions&team="+outsideTeam)
	}
	for parameter, values := range map[string][]string{
		"person": {ada, outsider}, "team": {"acme", "acme/eng", outsideTeam}, "scope": names,
		"device": {two.outside.device}, "session": {"outside-session"}, "by": {"person,team"}, "all": {"true"},
		"name": {"outside"}, "words": {"common"}, "q": {"common"},
	} {
		for _, value := range values {
			if o.takes(parameter) {
				paths = append(paths, o.Path+"?"+url.Values{parameter: {value}}.Encode())
			}
		}
	}
	return paths
}

var _ = onEachDatabase("A role in one team", func(w *world) {
	var two twoSides
	BeforeEach(func() { two = w.twoTeams() })
	// seen returns all that the GET routes tell someone.
	seen := func(h holder) string {
		var all strings.Builder
		for _, o := range w.operations() {
			for _, path := range two.readings(o) {
				if o.Method != http.MethodGet {
					break
				}
				got := h.get(path)
				Expect(got.Status).To(BeNumerically("<", 500), path)
				if got.Status == http.StatusOK {
					all.WriteString(o.String() + " " + got.Body)
				}
			}
		}
		return all.String()
	}
	linesWith := func(text string, names ...string) []string {
		return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(line, name) })
		})
	}

	It("sees that team on every route, and nothing of another", func() {
		text := seen(w.hire(bo, "acme/eng", "owner --team acme/eng --content"))
		for _, name := range append(two.inside.names(), "inside-secret", "inside-laptop") {
			Expect(strings.Contains(text, name)).To(BeTrue(), name)
		}
		Expect(linesWith(text, append(two.outside.names(), "outside")...)).To(BeEmpty())
	})

	It("reads content only where it has that permission, which no role brings", func() {
		text := seen(w.hire(bo, "acme", "owner", "auditor --team acme/eng --content"))
		Expect(linesWith(text, "outside-laptop")).NotTo(BeEmpty())
		Expect(linesWith(text, "inside-secret")).NotTo(BeEmpty())
		Expect(linesWith(text, "outside-secret")).To(BeEmpty())
	})

	It("is not needed to see one's own data, and a member sees no more", func() {
		text := seen(w.browser(ada).terminal())
		Expect(linesWith(text, ada)).NotTo(BeEmpty())
		Expect(linesWith(text, append(two.outside.names(), "outside")...)).To(BeEmpty())
	})

	It("changes that team by every route that says so, and no other", func() {
		lead := w.hire(bo, "acme/eng", "owner --team acme/eng --content")
		type body = map[string]any
		type step struct {
			pattern, id string
			body        body
		}
		rules := map[string][]byte{"rules.rego": []byte(rule)}
		steps := func(s side) []step {
			person := body{"email": s.email}
			return []step{
				{"/people", "", body{"email": "new-" + s.email, "teams": []string{s.team}}},
				{"/people", "", body{"email": s.email, "teams": []string{"acme/eng/web"}}},
				{"/people/move", "", body{"email": s.email, "teams": []string{"acme/eng"}}},
				{"/people/move", "", body{"email": ada, "teams": []string{s.team}}},
				{"/people/role", "", body{"email": s.email, "role": "auditor", "team": "acme/eng"}},
				{"/people/role", "", body{"email": ada, "role": "auditor", "team": s.team}},
				{"/people/invite", "", person},
				{"/people/unlink", "", person},
				{"/claims", "", body{"email": s.email, "lifetime": 60}},
				{"/budgets", "", body{"scope": s.team, "per": "day", "micros": 1}},
				{"/budgets", "", body{"scope": s.email, "per": "day", "micros": 1}},
				{"/budgets/raise", "", body{"scope": s.budget, "micros": 1}},
				{"/budgets/remove", "", body{"scope": s.budget}},
				{"/grants/approve", "", body{"id": s.grant, "lifetime": 60, "uses": 1}},
				{"/grants/{id}/revoke", s.grant, nil},
				{"/policy", "", body{"team": s.team, "files": rules}},
				{"/policy/withdraw", "", body{"team": s.team}},
				{"/content", "", body{"team": s.team, "kind": "instructions", "bodies": body{"instructions": "Be brief."}}},
				{"/memories/remove", "", body{"team": s.team, "apply": true}},
				{"/memories/remove", "", body{"person": s.email, "apply": true}},
				{"/keys/revoke", "", body{"key": s.key}},
				{"/keys/revoke", "", body{"person": s.email}},
				{"/devices/{id}/revoke", s.device, nil},
				{"/people/offboard", "", person},
				{"/people/reinstate", "", person},
			}
		}
		take := func(s step) answer { return lead.post(strings.Replace(s.pattern, "{id}", s.id, 1), s.body) }
		before, tried := w.rows("audit"), map[string]bool{}
		for _, s := range append(steps(two.outside),
			step{"/grants/{id}/deny", two.outside.grant, nil},
			step{"/setups/request", "", body{"person": outsider}},
			step{"/policy", "", body{"files": rules}},
			step{"/policy", "", body{"files": rules, "stage": body{"teams": []string{"acme/eng"}}}},
			step{"/budgets/remove", "", body{"scope": "acme"}},
			step{"/people/role", "", body{"email": ada, "role": "auditor"}},
		) {
			Expect(take(s)).To(Or(beRefused(admin.Forbidden), beRefused(admin.NotFound)), "%v", s)
			tried[s.pattern] = true
		}
		Expect(w.rows("audit")).To(Equal(before))
		described := map[string]operation{}
		for _, o := range w.operations() {
			if described[o.String()] = o; o.Method == http.MethodPost && o.scope() == "teams" {
				Expect(tried).To(HaveKey(o.Path), "add a step for %s to this spec", o)
			}
		}
		for _, s := range steps(two.inside) {
			done := take(s)
			Expect(done).To(beOK(), "%v", s)
			Expect(described["POST "+s.pattern].conform(done)).To(Succeed(), s.pattern)
		}
	})

	It("does not approve its own exception, nor change someone who also works elsewhere", func() {
		w.do("roles set " + ada + " admin --team acme/eng")
		lead := w.browser(ada).terminal()
		Expect(lead.try("grants approve " + two.inside.grant)).To(exit(1, "your own"))
		Expect(lead.with("--role admin --team acme/eng").try("grants approve " + two.inside.grant)).To(exit(1, "your own"))
		w.do("people add " + outsider + " --team acme/eng")
		for _, line := range []string{
			"people offboard %", "people move % --team acme/eng", "keys revoke %", "budget remove %", "claims new %",
		} {
			Expect(lead.try(strings.Replace(line, "%", outsider, 1))).To(exit(1, "does not cover"), line)
		}
	})
})

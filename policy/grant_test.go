package policy_test

import (
	"fmt"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/event"
)

var _ = Describe("Grants", func() {
	// Each rule objects to the program of its name.
	e := sync.OnceValue(func() *policy.Engine {
		return engine(with(with(source("tool", `runs(name) if input.tool.commands[_].argv[0] == name
			deny contains {"id": "a", "message": "Not a."} if runs("a")
			deny contains {"id": "own", "grant": "self"} if runs("own")
			deny contains {"id": "hard", "grant": "never"} if runs("hard")
			ask contains {"id": "q", "message": "Sure?"} if runs("q")
			warn contains {"id": "w", "message": "Careful."} if runs("w")
			deny contains {"id": "quiet", "mode": "audit"} if runs("quiet")
			deny contains {"id": "flaw"} if { runs("flaw"); to_number(input.tool.script) }
			deny contains {"id": "twice", "grant": "self"} if runs("twice")
			deny contains {"id": "twice"} if runs("elsewhere")
			deny contains {"id": "worked-out", "grant": lower("SELF")} if runs("worked-out")
			deny contains {"id": "hardened", "grant": lower("NEVER")} if runs("hardened")
			deny contains {"id": id, "grant": "self"} if { some id in data.banned; runs(concat("-", ["row", id])) }
			deny contains {"id": "floor-hook", "grant": "self"} if runs("impostor")`),
			"host.rego", "package halofy.host\n"+`deny contains {"id": "h", "grant": "self"} if input.tool.script == "h"`),
			"data.yaml", "banned: [listed, own]"))
	})
	holding := func(script string, rules ...string) policy.Question {
		q := running(script)
		q.Grants = map[string]string{}
		for _, rule := range rules {
			q.Grants[rule] = "for " + rule
		}
		return q
	}
	spent := func(d policy.Decision) (grants []string) {
		for _, finding := range d.Findings {
			if finding.Grant != "" {
				grants = append(grants, finding.Grant)
			}
		}
		return grants
	}

	DescribeTable("are named only when they let the call through",
		func(q policy.Question, outcome event.Outcome, message any, want ...string) {
			d := decide(e(), q)
			Expect(d.Outcome).To(Equal(outcome))
			Expect(d).To(HaveField("Message()", message))
			Expect(spent(d)).To(HaveExactElements(want))
		},
		Entry("one", holding("a", "a", "own"), event.Allow, "", "for a"),
		Entry("one for each rule", holding("a; own; q", "a", "own", "q"), event.Allow, "", "for a", "for own", "for q"),
		Entry("too few", holding("a; own", "a"), event.Deny, ContainSubstring("Not a.")),
		Entry("with a question left", holding("a; q", "a"), event.Ask, "Sure?", "for a"),
		Entry("with a warning left", holding("a; w; quiet", "a", "w", "quiet"), event.Warn, "Careful.", "for a"),
		Entry("beside the floor", holding("a; halofy-hook", "a", "floor-hook"), event.Deny, ContainSubstring("Not a.")),
		Entry("for a failure", holding("flaw", "flaw", "error:flaw"), event.Deny, ContainSubstring("to_number")),
		Entry("for another gate", holding("h", "h"), event.Deny, Not(BeEmpty())),
	)

	It("are kept if a question is left that the host cannot ask", func() {
		q := holding("a; q", "a")
		q.CannotAsk = true
		Expect(spent(decide(e(), q))).To(BeEmpty())
	})

	It("lift nothing when there are more denials than a receipt can name", func() {
		var rules strings.Builder
		var held []string
		for i := range event.MaxRules + 1 {
			fmt.Fprintf(&rules, "deny contains {\"id\": \"r%02d\"}\n", i)
			held = append(held, fmt.Sprintf("r%02d", i))
		}
		d := decide(engine(source("tool", rules.String())), holding("ls", held[:event.MaxRules]...))
		Expect(d.Outcome).To(Equal(event.Deny))
	})

	DescribeTable("are approved by", func(script, id, onDevice, onServer string) {
		Expect(decide(e(), running(script)).Findings).
			To(ConsistOf(And(HaveField("ID", id), HaveField("Grantable", onDevice))))
		info, found := e().Rule("acme/eng", id)
		Expect(found).To(BeTrue())
		Expect(info.Grantable).To(Equal(onServer))
	},
		Entry("an admin by default", "a", "a", "admin", "admin"),
		Entry("the person if the rule says so", "own", "own", "self", "self"),
		Entry("no one if the rule says so", "hard", "hard", "", ""),
		Entry("the stricter of two rules", "twice", "twice", "admin", "admin"),
		Entry("an admin unless self is written out", "worked-out", "worked-out", "admin", "admin"),
		Entry("no one if never is worked out", "hardened", "hardened", "", "admin"),
		Entry("an admin if the id is from data", "row-listed", "listed", "admin", "admin"),
		Entry("no one if data borrows a laxer rule's id", "row-own", "own", "", "self"),
		Entry("no one under the floor's id", "impostor", "floor-hook", "", ""),
		Entry("no one for a failure", "flaw", "error:flaw", "", ""),
		Entry("no one in another gate", "h", "h", "", ""),
	)

	It("go by the layers that can apply to the team", func() {
		own := layer("tool", `deny contains {"id": "r", "message": "No.", "grant": "self"}`)
		e := released(bundle.Release{Base: own, Teams: map[string]bundle.Layer{
			"acme/eng": denying("r"), "acme/ops": auditing(denying("r")),
		}})
		rule := func(team string) policy.RuleInfo {
			info, _ := e.Rule(team, "r")
			return info
		}
		Expect(rule("acme/ops")).To(Equal(
			policy.RuleInfo{ID: "r", Gate: "tool", File: "rules.rego", Line: 2, Message: "No.", Grantable: "self"}))
		Expect(rule("acme/eng/web").Grantable).To(Equal("admin"))
		_, found := e.Rule("acme", "unheard-of")
		Expect(found).To(BeFalse())
	})
})

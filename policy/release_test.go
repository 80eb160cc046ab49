package policy_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/event"
)

func layer(gate, rules string) bundle.Layer { return bundle.Layer{Source: source(gate, rules)} }

func denying(id string) bundle.Layer { return layer("tool", `deny contains {"id": "`+id+`"}`) }

func auditing(l bundle.Layer) bundle.Layer { return bundle.Layer{Source: l.Source, Audit: true} }

func inTeam(team string, q policy.Question) policy.Question {
	q.Person.Team = team
	return q
}

// effects lists the findings, with a question mark after those that are only audited.
func effects(e *policy.Engine, q policy.Question) (all []string) {
	for _, finding := range decide(e, q).Findings {
		all = append(all, finding.ID+map[bool]string{true: "?"}[finding.Audit])
	}
	return all
}

func unreviewed() policy.Question {
	q := at("prompt")
	q.Host.Version = "9.9.9"
	return q
}

var _ = Describe("A stage", func() {
	staged := func(l bundle.Layer, percent int, teams ...string) bundle.Release {
		return bundle.Release{Base: denying("old"), Stage: &bundle.Stage{Layer: l, Percent: percent, Teams: teams}}
	}

	It("takes the Base's place for its teams and those below them", func() {
		e := released(staged(denying("new"), 0, "acme/eng"))
		for team, want := range map[string]string{"acme/eng": "new", "acme/eng/web": "new", "acme/engine": "old", "": "old"} {
			d := decide(e, inTeam(team, running("ls")))
			Expect(ids(d)).To(ConsistOf(want), team)
			Expect(d.Staged).To(Equal(want == "new"))
		}
	})

	DescribeTable("covers its share, and keeps them as it widens", func(name func(*policy.Question, string)) {
		before := map[int]bool{}
		for _, percent := range []int{10, 50, 100} {
			e, now := released(staged(denying("new"), percent)), map[int]bool{}
			for i := range 1000 {
				q := at("")
				if name(&q, fmt.Sprint(i)); decide(e, q).Staged {
					now[i] = true
				}
				Expect(now[i] || !before[i]).To(BeTrue())
			}
			Expect(len(now)).To(BeNumerically("~", 10*percent, 40))
			before = now
		}
	},
		Entry("by email", func(q *policy.Question, n string) { q.Person.Email = n + "@example.com" }),
		Entry("by device before sign-in", func(q *policy.Question, n string) { q.Person, q.Device.ID = policy.Person{}, n }),
	)

	It("takes no enforcement away in audit mode", func() {
		release := staged(auditing(layer("tool", `deny contains {"id": "new"}`+"\n"+`force_pushes := "off"`)), 100)
		with(release.Base.Source, "s.rego", "package halofy.tool\nforce_pushes := \"enforce\"")
		with(release.Stage.Source, "same.rego", string(release.Base.Source["rules.rego"]))
		e := released(release)
		Expect(effects(e, running("git push -f"))).To(Equal([]string{"force-push", "old", "new?"}))
		Expect(decide(e, running("ls")).Staged).To(BeTrue())
	})
})

var _ = Describe("A Base in audit mode", func() {
	audited := func(gate, rules string) *policy.Engine {
		return released(bundle.Release{Base: auditing(layer(gate, rules))})
	}

	It("only records its rules, their failures, and what its settings would enforce", func() {
		e := audited("tool", `force_pushes := "enforce"
			deny contains {"id": "a", "mode": "enforce"}
			deny contains {"id": "b"} if { "push" in input.tool.commands[0].argv; to_number(input.tool.script) }`)
		Expect(effects(e, running("git push -f"))).To(Equal([]string{"a?", "error:b?", "force-push?"}))
		Expect(effects(audited("host", "refuse_unreviewed := true"), unreviewed())).To(ConsistOf("host-unreviewed?"))
	})

	It("leaves the floor and budgets enforced", func() {
		q := running("halofy-agent pause")
		q.Budget = limited(daily(50, 50))
		Expect(effects(audited("tool", ""), q)).To(ConsistOf("budget-reached", "floor-agent-command"))
	})

	It("is never stricter than it would be if enforced", func() {
		b := limited(daily(50, 1))
		b.Metered = false
		Expect(decide(audited("budget", "allow_unmetered := true"), under(b, "prompt"))).To(Equal(allowed))
	})

	It("still withholds, since what is archived cannot be taken back", func() {
		Expect(decide(audited("consent", `withhold contains "tools"`), at("")).Withhold).To(ConsistOf(event.Tools))
	})
})

var _ = Describe("A team's layer", func() {
	layered := func(base, team bundle.Layer) bundle.Release {
		return bundle.Release{Base: base, Teams: map[string]bundle.Layer{"acme/eng": team}}
	}
	table := func(status string) bundle.Layer {
		rows := `reviews: [{host: claude-code, version: "9.9.9", status: ` + status + `}]`
		return bundle.Layer{Source: bundle.Source{"data.yaml": []byte(rows)}}
	}

	It("adds to the Base and the layers above it, for its members alone", func() {
		release := layered(denying("base"), denying("eng"))
		release.Teams["acme"], release.Teams["acme/eng/web"] = auditing(denying("acme")), denying("web")
		e := released(release)
		Expect(effects(e, running("ls"))).To(Equal([]string{"base", "eng", "acme?"}))
		Expect(effects(e, inTeam("other", running("ls")))).To(Equal([]string{"base"}))
	})

	It("can tighten a setting, and the default rule is reported once", func() {
		e := released(layered(bundle.Layer{}, layer("tool", `force_pushes := "enforce"`)))
		Expect(effects(e, running("git push -f; halofy-hook"))).To(ConsistOf("force-push", "floor-hook"))
		Expect(decide(e, running("halofy-hook")).Message()).NotTo(ContainSubstring("\n"))
		Expect(effects(e, inTeam("acme", running("git push -f")))).To(ConsistOf("force-push?"))
	})

	It("cannot loosen a setting or the review table", func() {
		strict := layer("host", "refuse_unreviewed := true")
		for _, team := range []bundle.Layer{layer("host", "refuse_unreviewed := false"), table("reviewed")} {
			Expect(effects(released(layered(strict, team)), unreviewed())).To(ConsistOf("host-unreviewed"))
		}
		Expect(effects(released(layered(table("rejected"), table("reviewed"))), unreviewed())).To(ConsistOf("host-rejected"))
		Expect(effects(released(layered(table("reviewed"), table("rejected"))), unreviewed())).To(ConsistOf("host-rejected"))
	})

	It("inherits the settings and reviews that it leaves alone", func() {
		e := released(layered(layer("tool", `approved_mcp_servers := ["github"]`),
			layer("tool", `unapproved_mcp_servers := "enforce"`)))
		Expect(effects(e, calling(event.Call{Kind: event.MCP, Server: "github"}))).To(BeEmpty())
		Expect(effects(e, calling(event.Call{Kind: event.MCP, Server: "x"}))).To(ConsistOf("unapproved-mcp-server"))
		Expect(effects(released(layered(table("reviewed"), layer("host", "refuse_unreviewed := true"))), unreviewed())).
			To(BeEmpty())
	})

	It("does not enforce what it inherits from a Base in audit mode", func() {
		base := auditing(layer("tool", `force_pushes := "enforce"`))
		e := released(layered(base, layer("tool", `unseen_code := "enforce"`)))
		Expect(effects(e, running("git push -f; bash"))).To(ConsistOf("force-push?", "unseen-code"))
	})

	It("fails by itself", func() {
		flawed := layer("tool", `deny contains {"id": "t"} if { input.tool.script == "x"; to_number(input.tool.script) }`)
		Expect(effects(released(layered(denying("base"), flawed)), running("x"))).To(ConsistOf("base", "error:t"))
	})

	DescribeTable("is tried before a device takes the release", func(ctx context.Context, rules string) {
		release := layered(denying("base"), layer("tool", rules))
		Expect(policy.CheckRelease(ctx, release)).To(MatchError(ContainSubstring("the policy of acme/eng")))
		Expect(policy.New(ctx, policy.Options{Release: release})).Error().To(MatchError(ContainSubstring("rules.rego:2")))

		By("costing only its own team if it is taken on trust")
		e, err := policy.New(ctx, policy.Options{Release: release, Reviews: reviewed, Tried: true})
		Expect(err).NotTo(HaveOccurred())
		Expect(effects(e, running("ls"))).To(ConsistOf("base", HavePrefix("error:")))
		Expect(effects(e, inTeam("acme", running("ls")))).To(ConsistOf("base"))
	},
		Entry("when it does not compile", "deny contains nothing(1)"),
		Entry("when it fails for its members", `deny contains 1 if { input.team == "acme/eng"; to_number(input.team) }`),
	)
})

var _ = Describe("A switch", func() {
	It("turns a gate off for a team, but not the floor or what is withheld", func() {
		base := denying("base")
		with(base.Source, "c.rego", "package halofy.consent\nwithhold contains \"tools\"\ndeny contains {\"id\": \"c\"}")
		e := released(bundle.Release{Base: base, Switches: []bundle.Switch{
			{Name: "gate:tool", Team: "acme"},
			{Name: "gate:consent"},
			{Name: "gate:budget"},
			{Name: "adapter:codex", Team: "acme"},
		}})
		q := running("git push -f; halofy-agent pause")
		q.Budget = limited(daily(0, 0))
		Expect(effects(e, q)).To(ConsistOf("floor-agent-command"))
		Expect(decide(e, q).Withhold).To(ConsistOf(event.Tools))
		Expect(effects(e, inTeam("", q))).To(ConsistOf("floor-agent-command", "base", "force-push?"))

		Expect(e.Off("acme/eng", "adapter:codex")).To(BeTrue())
		Expect(e.Off("acmeish", "adapter:codex")).To(BeFalse())
		Expect(e.Off("acme", "adapter:claude-code")).To(BeFalse())
	})
})

var _ = Describe("A setting", func() {
	It("may depend on the call", func() {
		e := engine(source("tool", `force_pushes := "off" if { "fork" in input.tool.commands[0].argv } else := "enforce"`))
		Expect(effects(e, running("git push -f fork"))).To(BeEmpty())
		Expect(effects(e, running("git push -f origin"))).To(ConsistOf("force-push"))
	})

	It("fails like a rule if it comes to a value that it cannot have", func() {
		e := engine(source("tool", `force_pushes := input.tool.script if input.tool.script == "x"`))
		Expect(effects(e, running("x"))).To(ConsistOf("error:force_pushes"))
	})
})

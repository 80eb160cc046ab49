package policy_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

var _ = Describe("The privacy gate", func() {
	var (
		ctx   = context.Background()
		ada   = at("prompt").Standing
		token = policy.Found{Kind: "jwt", Class: detect.Secret, Place: event.InPrompt}
		email = policy.Found{Kind: "email", Class: detect.Personal, Place: event.InPrompt}
		card  = policy.Found{Kind: "card", Class: detect.Personal, Place: event.InToolResult}
	)
	private := func(rules string) *policy.Engine { return engine(source("privacy", rules)) }
	actions := func(e *policy.Engine) (all []event.Action) {
		for _, found := range []policy.Found{token, email, card} {
			all = append(all, e.Treat(ctx, ada, found).Action)
		}
		return all
	}
	are := func(want ...event.Action) OmegaMatcher { return Equal(want) }
	layered := func(base, team string) bundle.Release {
		release := based(source("privacy", base))
		release.Teams = map[string]bundle.Layer{"acme": {Source: source("privacy", team)}}
		return release
	}

	DescribeTable("decides about a token, an address and a card",
		func(rules string, want ...event.Action) { Expect(actions(private(rules))).To(Equal(want)) },
		Entry("by default", "", event.Redact, event.Leave, event.Redact),
		Entry("with the gateway", "gateway := true", event.Redact, event.Redact, event.Redact),
		Entry("by class", `block if input.finding.class == "personal"`, event.Redact, event.Block, event.Block),
		Entry("by place", `allow if input.finding.place == "tool_result"`, event.Redact, event.Leave, event.Leave),
		Entry("by the strictest", "allow := true\n"+`redact if input.finding.kind == "email"`,
			event.Leave, event.Redact, event.Leave),
		Entry("by a denial", `deny contains "No." if input.finding.kind == "card"`, event.Redact, event.Leave, event.Block),
		Entry("by one that is only audited", `deny contains {"mode": "audit"} if input.finding.kind == "card"`,
			event.Redact, event.Leave, event.Redact),
		Entry("by a rule that fails", "allow if {\ninput.finding.kind == \"card\"\n1 / (count(input.finding.kind) - 4)\n}",
			event.Redact, event.Leave, event.Block),
	)

	It("lets a team's layer only narrow", func() {
		e := released(layered(`allow_exclude := false`, "allow := true\nallow_exclude := true\n"+
			`block if input.finding.kind == "email"`))
		Expect(actions(e)).To(are(event.Redact, event.Block, event.Redact))
		Expect(e.Privacy(ctx, ada).MayExclude).To(BeFalse())
	})

	It("in audit mode, or switched off, refuses and allows nothing new, and still captures less", func() {
		const rules = "required := true\nallow := true\ncapture := \"metadata\"\n" + `block if input.finding.kind == "card"`
		audited, off := based(source("privacy", rules)), based(source("privacy", rules))
		audited.Base.Audit, off.Switches = true, []bundle.Switch{{Name: "gate:privacy"}}
		for _, e := range []*policy.Engine{released(audited), released(off)} {
			q := at("prompt")
			q.Host.Breach, q.Found = "it cannot be pinned", []policy.Found{card}
			Expect(actions(e)).To(are(event.Redact, event.Leave, event.Redact))
			Expect(e.Privacy(ctx, ada).Gateway).To(BeFalse())
			Expect(decide(e, q)).To(And(HaveField("Outcome", event.Allow), HaveField("Capture", event.Metadata)))
		}
		Expect(released(audited).Treat(ctx, ada, card).Findings).To(ConsistOf(HaveField("Audit", true)))
	})

	It("gives the gateway its settings, and every layer's patterns", func() {
		e := released(layered("required := true\ngateway_port := 788\npatterns := {\"a\": `A-\\d`}\n"+
			`upstreams := {"gemini": "https://llm.example.com"}`, "patterns := {\"b\": `B-\\d`}"))
		p := e.Privacy(ctx, ada)
		Expect(p).To(And(HaveField("Gateway", true), HaveField("Port", 788),
			HaveField("Upstreams", map[string]string{"gemini": "https://llm.example.com"})))
		Expect(detect.New().With(p.Patterns).Find("A-1 B-2")).To(HaveLen(2))
		Expect(e.Privacy(ctx, ada).Patterns).To(BeIdenticalTo(p.Patterns))
	})

	Describe("with a host outside the gateway", func() {
		outside := func(found ...policy.Found) policy.Question {
			q := at("prompt")
			q.Host.Breach, q.Found = "it cannot be pinned", found
			return q
		}
		It("lets it work under the gateway alone, but for a secret in a prompt", func() {
			e := private("gateway := true")
			Expect(decide(e, outside(email))).To(HaveField("Outcome", event.Allow))
			Expect(ids(decide(e, outside()))).To(Equal([]string{"privacy-no-boundary"}))
			Expect(decide(e, outside(token)).Message()).To(ContainSubstring("a secret (jwt), which cannot be redacted here"))
		})
		It("refuses it with the reason where privacy is required", func() {
			e := private(`required if "acme/eng" in input.teams`)
			Expect(decide(e, outside()).Message()).To(ContainSubstring("but it cannot be pinned."))
			Expect(decide(e, at("prompt")).Findings).To(BeEmpty())
		})
	})

	It("refuses a session that is pinned to a gateway which is down, whatever the settings", func() {
		q := at("prompt")
		q.Host.Stranded = true
		Expect(ids(decide(engine(nil), q))).To(Equal([]string{"gateway-down"}))
	})

	It("keeps a placeholder from being written, and lets it be searched for", func() {
		input := []byte(`{"text": "key = [REDACTED:jwt:` + `0123456789ab]"}`)
		Expect(ids(decide(engine(nil), calling(event.Call{Kind: event.Write, Input: input})))).
			To(Equal([]string{"floor-placeholder"}))
		Expect(decide(engine(nil), calling(event.Call{Kind: event.Read, Input: input})).Findings).To(BeEmpty())
	})

	It("captures the least that any rule says", func() {
		e := private("capture := \"metadata\" if input.team == \"acme/eng\"\n" +
			`capture := "nothing" if "/etc/hosts" in input.tool.paths`)
		Expect(decide(e, running("ls")).Capture).To(Equal(event.Metadata))
		Expect(decide(e, running("cat /etc/hosts"))).
			To(And(HaveField("Capture", event.Nothing), HaveField("Outcome", event.Allow)))
	})

	It("costs nothing under a policy that does not use it", func() {
		e := engine(source("tool", `deny contains "No." if input.tool.kind == "mcp"`))
		Expect(testing.AllocsPerRun(10, func() { e.Privacy(ctx, ada) })).To(BeZero())
		Expect(e.Privacy(ctx, ada)).To(Equal(policy.Privacy{MayExclude: true}))
	})

	DescribeTable("refuses to publish",
		func(release bundle.Release, reason string) {
			Expect(policy.CheckRelease(ctx, release)).
				To(MatchError(And(ContainSubstring("rules.rego:2"), ContainSubstring(reason))))
		},
		Entry("a broken pattern", layered("patterns := {\"id\": `(`}", ""), `the pattern "id" is not a regular`),
		Entry("one that is put together", layered("patterns := {\"id\": concat(\"\", [`(`])}", ""), "not a regular"),
		Entry("an unknown API", layered(`upstreams := {"claude": "https://example.com"}`, ""), "anthropic"),
		Entry("a misspelt vendor", layered(`upstreams := {"antropic": "https://example.com"}`, ""), "anthropic"),
		Entry("a vendor in capitals", layered(`upstreams := {"OpenAI": "https://example.com"}`, ""), "small letters"),
		Entry("an upstream in the clear", layered(`upstreams := {"openai": "http://example.com"}`, ""), "use https"),
		Entry("a team's upstream", layered("", `upstreams := {"openai": "https://example.com"}`), "in the base"),
		Entry("an unknown level", layered(`capture := "none"`, ""), `"full", "metadata" or "nothing"`),
		Entry("an action as a value", layered(`action := "block"`, ""), "write `block if"),
		Entry("an action as a set", layered(`block contains "card"`, ""), `block if input.finding.kind == "card"`),
		Entry("an unknown kind", layered(`block if input.finding.kind == "ssn"`, ""), "national-id"),
		Entry("an unknown place", layered(`block if input.finding.place == "result"`, ""), "tool_result"),
		Entry("a rule that reads values", layered(`block if contains(input.tool.script, "x")`, ""), "never see values"),
		Entry("a level that does", layered(`capture := "nothing" if input.tool.input.x`, ""), "never see values"),
		Entry("a level for a finding", layered(`capture := "nothing" if input.finding`, ""), "not asked about"),
		Entry("a finding elsewhere", based(source("tool", `deny contains "x" if input.finding`)), "move the rule"),
	)
})

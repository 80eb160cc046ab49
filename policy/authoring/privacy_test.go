package authoring_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/event"
)

var _ = Describe("A privacy policy", func() {
	private := func(rules string) bundle.Source {
		return bundle.Source{"rules.rego": []byte("package halofy.privacy\n" + rules)}
	}
	eval := func(ctx context.Context, rules string, scene authoring.Scene) authoring.Evaluation {
		q := must(scene.Question())
		return must(authoring.Eval(ctx, private(rules), q, scene.Prompt))
	}
	in := func(host string) policy.Standing { return policy.Standing{Host: policy.Host{Name: host}} }

	It("is tried on a prompt's text, with its own patterns", func(ctx context.Context) {
		e := eval(ctx, "patterns := {\"case\": `C-\\d`}\ncapture := \"metadata\"\n"+`block if input.finding.kind == "case"`,
			authoring.Scene{Standing: in("codex"), Prompt: "C-1 of 078-05-1120"})
		Expect(e).To(And(HaveField("Outcome", event.Deny), HaveField("Capture", event.Metadata)))
		Expect(e.Found).To(HaveExactElements(HaveField("Action", event.Block), HaveField("Action", event.Redact)))
	})

	It("takes a host that can be pinned to be, unless told otherwise", func(ctx context.Context) {
		const required = "required := true"
		Expect(eval(ctx, required, authoring.Scene{Standing: in("codex")}).Outcome).To(Equal(event.Allow))
		Expect(eval(ctx, required, authoring.Scene{Standing: in("codex"), Unpinned: true}).Outcome).To(Equal(event.Deny))
		Expect(eval(ctx, required, authoring.Scene{Standing: in("cursor")}).Outcome).To(Equal(event.Deny))
	})

	It("differs by its settings", func(ctx context.Context) {
		d := must(authoring.Diff(ctx, bundle.Layer{Source: private(`capture := "metadata"`)},
			bundle.Layer{Source: private("capture := \"nothing\"\nallow_exclude := false")}))
		Expect(d.Rules).To(HaveExactElements(
			And(HaveField("ID", "capture"), HaveField("Before", "metadata"), HaveField("After", "nothing")),
			And(HaveField("ID", "allow_exclude"), HaveField("Change", "added")),
		))
	})

	DescribeTable("is replayed on what is left of a call, and on the kinds that were taken out",
		func(ctx context.Context, rules, rule, after string) {
			paid := ran("pay [REDACTED:card] for C-1 ada@made-up-firm.com")
			paid.Receipt = &event.Receipt{Found: []event.Found{{Kind: "card", Class: "personal", Action: event.Redact}}}
			report := replay(ctx, bundle.Release{}, base(private(rules)), paid, ran("ls"))
			Expect(report).To(And(HaveField("Changed", 1), HaveField("Unchanged", 1)))
			Expect(report.Rules).To(ConsistOf(And(HaveField("Rule", rule), HaveField("After", after))))
		},
		Entry("for a block", `block if input.finding.kind == "card"`, "privacy-block", "deny"),
		Entry("for a pattern", "patterns := {\"case\": `C-\\d`}", "redact:case", "redact"),
		Entry("for the gateway", "gateway := true", "redact:email", "redact"),
		Entry("for a level", `capture := "nothing" if "/p/for" in input.tool.paths`, "capture", "nothing"),
	)
})

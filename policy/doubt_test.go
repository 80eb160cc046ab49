package policy_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
)

var _ = Describe("Doubts", func() {
	doubts := func(ctx context.Context, src bundle.Source) (lines []string) {
		GinkgoHelper()
		Expect(policy.Check(ctx, src)).To(Succeed())
		found, err := policy.Doubts(ctx, src, []string{"claude-code", "codex"})
		Expect(err).NotTo(HaveOccurred())
		for _, doubt := range found {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", doubt.File, doubt.Line, doubt.Text))
		}
		return lines
	}
	const listed = `deny contains "x" if input.tool.name in data.lists.blocked`
	data := func(name, text string) bundle.Source { return with(source("tool", ""), name, text) }

	DescribeTable("names a slip that Check lets pass", func(ctx context.Context, src bundle.Source, want string) {
		Expect(doubts(ctx, src)).To(ConsistOf(HavePrefix(want)))
	},
		Entry("no data", source("tool", listed), "rules.rego:2: nothing sets data.lists.blocked; check"),
		Entry("a misspelt key", with(source("tool", listed), "data.yaml", "lists: {bloked: [a]}"),
			"rules.rego:2: nothing sets data.lists.blocked"),
		Entry("data in a subfolder", with(source("tool", listed), "policy/data.yaml", "lists: {blocked: [a]}"),
			"rules.rego:2: nothing sets data.lists.blocked; there is data.policy.lists"),
		Entry("a misspelt helper", with(source("tool", "import data.lib\ndeny contains 1 if lib.riksy"),
			"lib.rego", "package lib\nrisky if input.tool.unparsed"), "rules.rego:3: nothing sets data.lib.riksy"),
		Entry("a host", source("host", `deny contains 1 if input.host.name == "claude"`),
			`rules.rego:2: no host is named "claude"; they are claude-code, codex`),
		Entry("an exempt host", source("host", `deny contains 1 if not input.host.name in {"codex", "Codex"}`),
			`rules.rego:2: no host is named "Codex"`),
		Entry("a host in the review table",
			data("data.yaml", `reviews: [{host: claude, version: "2.1.291", status: rejected}]`),
			`:0: row 1 of reviews in the data file: no host is named "claude"`),
		Entry("a team", source("host", `refuse_unreviewed := true if "Acme/Eng" in input.teams`),
			`rules.rego:2: input.teams never has "Acme/Eng"; write "acme/eng"`),
		Entry("an exempt person", source("tool", `deny contains 1 if input.person.email != "Ada@example.com"`),
			`rules.rego:2: input.person.email never has "Ada@example.com"`),
		Entry("a key", source("tool", `deny contains {"message": input.tool.name, "Mode": "audit"}`),
			`rules.rego:2: the key "Mode" has no effect`),
		Entry("a repeated key in YAML", data("data.yaml", "a:\n  b: [1]\n  c: 1\n  b: [2]\n"),
			`data.yaml:4: the key "b" is repeated`),
		Entry("a repeated key in JSON", data("data.json", "{\"a\": [{\"b\": 1e999,\n\t\"b\": {}}], \"b\": 1}"),
			`data.json:2: the key "b" is repeated`),
		Entry("a second document", data("data.yaml", "a: 1\n---\nb: 2\n"), "data.yaml:2: only the first document"),
	)

	DescribeTable("has none", func(ctx context.Context, src bundle.Source) { Expect(doubts(ctx, src)).To(BeEmpty()) },
		Entry("of data that is set", with(source("tool", listed), "lists/data.json", `{"blocked": []}`)),
		Entry("of a key that is looked up",
			with(source("tool", `deny contains 1 if data.teams[input.team].strict`), "data.yaml", "teams: {}")),
		Entry("of helpers and settings", with(source("tool",
			`deny contains 1 if data.lib.is(input.tool.name, protected_branches[0], data.lib.names.first)`),
			"lib.rego", "package lib\nis(a, b, c) if a in {b, c}\nnames := {\"first\": \"a\"}")),
		Entry("of a test's own data", source("tool", `test_x if data.a == 1 with data.a as 1`)),
		Entry("of a skipped test", source("tool", `todo_test_x if data.a == 1`)),
		Entry("of data that a test's helper supplies",
			source("tool", `given(names) if data.lists.blocked[0] == "a" with data.lists as {"blocked": names}`)),
		Entry("of data of which it supplies a part",
			source("tool", `given(names) if count(data.lists) > 0 with data.lists.blocked as names`)),
		Entry("of markers, merges and keys that are values",
			data("data.yaml", "---\na: &a {b: b}\nc: {<<: *a, b: c}\nd: [e, e, e]\n---\n")),
	)

	It("has none of the cookbook", func(ctx context.Context) {
		src, err := bundle.ReadDir("../rego/examples")
		Expect(err).NotTo(HaveOccurred())
		Expect(doubts(ctx, src)).To(BeEmpty())
	})
})

package policy_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
)

var _ = Describe("Check", func() {
	DescribeTable("names the file, line and cause", func(ctx context.Context, src bundle.Source, line, cause string) {
		Expect(policy.Check(ctx, src)).To(MatchError(And(ContainSubstring("rules.rego:"+line), ContainSubstring(cause))))
	},
		Entry("bad syntax", source("tool", "deny contains if if"), "2", "parse_error"),
		Entry("a misspelt package", source("tools", `deny contains "x"`), "1", "halofy.tool"),
		Entry("a subpackage", source("tool.git", `deny contains "x"`), "1", "not one of Halofy's"),
		Entry("the default's package", source("builtin.tool", `deny contains "x"`), "1", "not one of Halofy's"),
		Entry("a misspelt root", bundle.Source{"rules.rego": []byte("package halofi.tool\ndeny contains 1")},
			"2", "does nothing"),
		Entry("a misspelt field", source("tool", `deny contains "x" if input.tool.comands`), "2", "comands"),
		Entry("a misspelt field of a command",
			source("tool", "deny contains 1 if {\nsome c in input.tool.commands\nc.args[0] == \"rm\"\n}"), "4", "args"),
		Entry("a kind that does not exist", source("tool", `deny contains 1 if input.tool.kind == "bash"`), "2", "shell"),
		Entry("a list compared with a word",
			source("tool", `deny contains 1 if input.tool.commands[_].argv == "rm"`), "2", "match error"),
		Entry("a misspelt rule", source("tool", `denny contains "x"`), "2", "did you mean deny"),
		Entry("an allow list", source("tool", `default allow := false`), "2", "write a deny rule"),
		Entry("a deny that is no set", source("tool", `deny if input.tool.unparsed`), "2", "deny contains"),
		Entry("a deny in the old style", source("tool", `deny[msg] if msg := "x"`), "2", "deny contains"),
		Entry("a misspelt mode", source("tool", `deny contains {"mode": "audti"}`), "2", "audit"),
		Entry("a misspelt category", source("consent", `withhold contains "tool"`), "2", "category"),
		Entry("withhold in another gate", source("tool", `withhold contains "tools"`), "2", "halofy.consent"),
		Entry("a misspelt setting", source("consent", `require_signin_after_days := 7`), "2", "did you mean"),
		Entry("a setting in another gate", source("tool", `refuse_unreviewed := true`), "2", "halofy.host"),
		Entry("a setting in quotes", source("consent", `require_sign_in_after_days := "7"`), "2", "number"),
		Entry("a setting made twice", source("host", "refuse_unreviewed := true\nrefuse_unreviewed := false"),
			"", "conflict"),
		Entry("a starter rule set to true", source("tool", `force_pushes := true`), "2", `"enforce", "audit" or "off"`),
		Entry("a name for a list", source("tool", `approved_mcp_servers := "github"`), "2", "list of names"),
		Entry("a misspelt grant", source("tool", `deny contains {"grant": "slef"}`), "2", `"self"`),
		Entry("a misspelt period", source("budget", `deny contains 1 if input.budget.limits[_].per == "daily"`), "2", "week"),
		Entry("a look at the default rules", source("tool", `deny contains data.halofy.builtin.tool.deny[_]`), "2", "copy"),
		Entry("a broken test", source("tool_test", `test_x if nothing(1)`), "2", "nothing"),
		Entry("http.send", source("tool", `deny contains 1 if http.send({})`), "2", "http.send"),
		Entry("a name lookup", source("tool", `deny contains 1 if net.lookup_ip_addr("localhost")`), "2", "lookup"),
		Entry("the environment", source("tool", `deny contains opa.runtime().env.HOME`), "2", "opa.runtime"),
	)

	It("keeps data from standing in for rules", func(ctx context.Context) {
		src := bundle.Source{"halofy/tool/data.json": []byte(`{"deny": []}`)}
		Expect(policy.Check(ctx, src)).To(MatchError(ContainSubstring("kept for rules")))
	})

	It("is stricter than a device, whose server may be newer", func(ctx context.Context) {
		src := source("tool", `deny contains "x" if input.tool.field_of_the_future`)
		Expect(policy.Check(ctx, src)).NotTo(Succeed())
		Expect(policy.New(ctx, policy.Options{Release: based(src)})).NotTo(BeNil())
	})

	It("accepts settings of the other gates", func(ctx context.Context) {
		Expect(policy.Check(ctx, source("privacy", "gateway := true\nupstreams := {}"))).To(Succeed())
	})

	DescribeTable("accepts a correct rule, which then matches", func(body string) {
		q := running("git push --force https://example.com/a > log")
		q.Call.Input = []byte(`{"deep": {"list": [1, {"n": 2}]}}`)
		Expect(decide(engine(source("tool", `deny contains "hit" if {`+body+`}`)), q).Message()).To(Equal("hit"))
	},
		Entry(nil, `input.tool.input.deep.list[1].n == 2.0`),
		Entry(nil, `input.tool.commands[_].argv[_] == "push"`),
		Entry(nil, `some c in input.tool.commands; array.slice(c.argv, 0, 2) == ["git", "push"]`),
		Entry(nil, `some c in input.tool.commands; c.argv = ["git", _, _, _]`),
		Entry(nil, `some c in input.tool.commands; c.argv[count(c.argv) - 2] in {"-f", "--force"}`),
		Entry(nil, `some c in input.tool.commands; {"git", "push"} - {a | some a in c.argv} == set()`),
		Entry(nil, `some c in input.tool.commands; regex.match("^git push", concat(" ", c.argv))`),
		Entry(nil, `some c in input.tool.commands; some i; c.argv[i] == "git"; c.argv[i + 1] == "push"`),
		Entry(nil, `some c in input.tool.commands; [_, verb, _, _] := c.argv; verb == "push"`),
		Entry(nil, `some c in input.tool.commands; some f in array.concat(c.reads, c.writes); endswith(f, "/log")`),
		Entry(nil, `some c in input.tool.commands; sprintf("%s %s %s %s", c.argv) != ""`),
		Entry(nil, `more := object.union(input.host, {"extra": 1}); more.extra == 1`),
		Entry(nil, `object.subset(input.host, {"name": "claude-code"}); input.person != null`),
		Entry(nil, `some list in [input.teams, input.tool.commands, input.tool.urls]; list[0].argv`),
		Entry(nil, `every c in input.tool.commands { not c.dynamic }`),
		Entry(nil, `some key in ["name", "script"]; input.tool[key] == "Bash"`),
		Entry(nil, `some key, value in input.host; key == "review"; value == "reviewed"`),
		Entry(nil, `object.get(input, ["person", "email"], "") != ""`),
		Entry(nil, `walk(input.tool, [_, value]); value == 2`),
		Entry(nil, `tool := input.tool; tool.urls[0].host == "example.com"`),
		Entry(nil, `input.person; input.tool.unparsed == false`),
		Entry(nil, `input.team == "other" with input.team as "other"`),
		Entry(nil, `semver.compare(input.host.version, "2.0.0") > 0`),
		Entry(nil, `glob.match("/home/**/log", ["/"], input.tool.commands[0].writes[0])`),
		Entry(nil, `print(input.team); $"{input.host.name}!" == "claude-code!"`),
	)
})

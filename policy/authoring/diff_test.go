package authoring_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
)

var _ = DescribeTable("Diff names the rules that differ",
	func(ctx context.Context, old, next, want string) {
		const published = `mode := "audit"
			banned := {"rm"}
			deny contains {"id": "one", "mode": mode} if input.tool.kind == "mcp"
			deny contains {"id": "two"} if input.tool.commands[_].argv[0] in banned
			warn contains "Careful." if input.tool.kind == "fetch"`
		d := must(authoring.Diff(ctx,
			bundle.Layer{Source: tool(published)}, bundle.Layer{Source: tool(strings.Replace(published, old, next, 1))}))
		var got []string
		for _, r := range d.Rules {
			got = append(got, strings.Join([]string{r.Change, r.ID, r.Before, r.After}, "|"))
		}
		Expect(strings.Join(got, ", ")).To(Equal(want))
		Expect(d.Files).To(ConsistOf("rules.rego"))
	},
	Entry("not for comments and layout", `{"id": "two"} if`, "{ # the second\n\"id\":   \"two\"} if", ""),
	Entry("for a mode that is set elsewhere", `"audit"`, `"enforce"`, "changed|one|deny (audit)|deny"),
	Entry("for a mode that depends on the input", `"audit"`, `input.team`, "changed|one|deny (audit)|deny (conditional)"),
	Entry("for a starter rule", "banned :=", "force_pushes := \"enforce\"\nbanned :=",
		"changed|force-push|deny (audit)|deny"),
	Entry("for a helper", `{"rm"}`, `{"rm", "mv"}`, "changed|two|deny|deny"),
	Entry("for an outcome", `deny contains {"id": "two"}`, `ask contains {"id": "two"}`, "changed|two|deny|ask"),
	Entry("for a new id", `"two"`, `"three"`, "added|three||deny, removed|two|deny|"),
	Entry("for a rule without an id", `"fetch"`, `"read"`, "changed||warn|warn"),
)

package policy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	opa "github.com/open-policy-agent/opa/v1/rego"

	"halofy-agent/protocol/event"
)

var _ = Describe("The engine's shortcuts", func() {
	words := []string{"git", "rm", "push", "x"}
	shapes := []string{
		`c.argv[0] == W`, `W == c.argv[1]`, `c.argv[0] != W`, `W in c.argv`, `not W in c.argv`, `c.argv[_] = W`,
		`c.argv[0] in {W, "rm"}`, `c.argv[0] in [W, input.tool.script]`, `not c.argv[0] == W`, `c.argv[2]`,
		`1, W in c.argv`, `(W in c.argv) == false`, `c.argv = [W, _]`, `c.argv[count(c.argv) - 1] == W`,
		`c.unresolved`, `c.unresolved == false`, `"sudo" in c.via`, `input.tool.script == W`, `W in input.tool`,
		`input.tool.script == W with input.tool.script as "rm"`, `runs(W)`, `not runs(W)`, `first == W`,
		`count([1 | input.tool.commands[_].argv[0] == W]) == 0`, `every d in input.tool.commands { d.argv[0] == W }`,
		`concat("/", [input.project, W]) in input.tool.paths`, `count(warn) > 0`,
		`startswith(c.argv[0], W)`, `not contains(c.argv[0], W)`, `endswith(input.tool.script, W)`, `contains(W, c.argv[0])`,
		`input.version <= 1`, `input.version <= 0`, `input.tool[_][_].argv[0] == W`, `c[_][0] == W`,
		`input.tool.commands[1].argv[0] == W`, `input.tool.input`, `c.via`, `input.tool.kind <= 1`,
	}

	It("find what stock OPA finds, for random rules and scripts", func(ctx context.Context) {
		random := rand.New(rand.NewPCG(1, 2))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		matches := 0
		for range 30 {
			rules := `
				runs(name) if input.tool.commands[_].argv[0] == name
				first := input.tool.commands[0].argv[0]
				warn contains {"id": "w"} if runs("x")`
			for i := range event.MaxRules / 8 {
				body := "some c in input.tool.commands"
				for range 1 + random.IntN(2) {
					body += "\n" + strings.ReplaceAll(pick(shapes...), "W", `"`+pick(words...)+`"`)
				}
				rules += fmt.Sprintf("\ndeny contains {\"id\": \"r%d\"} if {\n%s\n}", i, body)
			}
			src := source("tool", rules)
			e, mirror := engine(src), engine(source("tool", "warn contains json.marshal(input)"))
			stock, err := opa.New(opa.Module("rules.rego", string(src["rules.rego"])),
				opa.Query("[f.id | some f in (data.halofy.tool.deny | data.halofy.tool.warn)]")).PrepareForEval(ctx)
			Expect(err).NotTo(HaveOccurred())

			for range 20 {
				q := running(pick("", "sudo ") + pick(words...) + pick("", " push", " x $1", " rm git") + pick("", "; rm x"))
				var input any
				Expect(json.Unmarshal([]byte(decide(mirror, q).Message()), &input)).To(Succeed())
				results, err := stock.Eval(ctx, opa.EvalInput(input))
				Expect(err).NotTo(HaveOccurred())
				found := ids(decide(e, q))
				Expect(found).To(ConsistOf(results[0].Expressions[0].Value), "%s\n%s", q.Call.Script, rules)
				matches += len(found)
			}
		}
		Expect(matches).To(BeNumerically(">", 500))
	})
})

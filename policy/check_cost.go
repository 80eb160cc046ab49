package policy

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// maxSteps bounds the expressions and calls of one rule. OPA's compiler takes more than linear time over them.
const maxSteps = 3000

// checkCost refuses, before it is compiled, a layer that would take a device long to load.
func (l *layer) checkCost() error {
	modules, tests, _ := l.defaults.parse(l.Source) // compiling says what is wrong
	maps.Copy(modules, tests)
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		for _, rule := range modules[name].Rules {
			steps := 0
			ast.NewGenericVisitor(func(node any) bool {
				switch node.(type) {
				case *ast.Expr, ast.Call:
					steps++
				}
				return steps > maxSteps
			}).Walk(rule)
			if steps > maxSteps {
				return problemAt(rule.Location,
					"this rule is over the limit of %d expressions and calls; split it, or look values up in a set", maxSteps)
			}
		}
	}
	return l.Source.CheckData()
}

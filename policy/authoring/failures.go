package authoring

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// failures is a tracer that remembers the last expression to fail in each test.
// OPA's own way to find it keeps every step, which a runaway test would make huge.
type failures struct {
	tests map[Place]Place // the start of the test that each line belongs to
	last  map[Place]topdown.Event
}

func watch(modules map[string]*ast.Module) *failures {
	f := &failures{tests: map[Place]Place{}, last: map[Place]topdown.Event{}}
	for _, module := range modules {
		for _, rule := range module.Rules {
			if !strings.Contains(rule.Head.Ref().String(), tester.TestPrefix) {
				continue
			}
			start := placeOf(rule.Location)
			for line := range strings.Count(string(rule.Location.Text), "\n") + 1 {
				f.tests[Place{start.File, start.Line + line}] = start
			}
		}
	}
	return f
}

// Enabled, Config and TraceEvent make it a topdown.QueryTracer.
func (*failures) Enabled() bool { return true }

func (*failures) Config() topdown.TraceConfig { return topdown.TraceConfig{PlugLocalVars: true} }

func (f *failures) TraceEvent(e topdown.Event) {
	if e.Op != topdown.FailOp || e.Location == nil {
		return
	}
	// An `every` fails after the expression within it, which says more.
	if expr, ok := e.Node.(*ast.Expr); ok && !expr.IsEvery() {
		if test, within := f.tests[placeOf(e.Location)]; within {
			f.last[test] = e
		}
	}
}

// explain shows the expression at which a test failed, with the values in it.
func (f *failures) explain(test Place) string {
	e, known := f.last[test]
	var text strings.Builder
	if !known || topdown.PrettyEvent(&text, &e, topdown.PrettyEventOpts{PrettyVars: true}) != nil {
		return "its value is not true"
	}
	return fmt.Sprintf("line %d is not true:\n%s", e.Location.Row, strings.TrimRight(text.String(), "\n "))
}

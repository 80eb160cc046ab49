package authoring

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
)

// How long tests may take. A rule has one second on a device.
const (
	testLimit     = 2 * time.Second
	allTestsLimit = 30 * time.Second
)

// Test runs the Rego tests in src, with the default policy loaded. It is safe to
// run on a server: the tests have the built-ins that rules have, and a deadline.
// An error means that they could not be run; whether they passed is in Results.
func Test(ctx context.Context, src bundle.Source) (Results, error) {
	return Tests{}.Run(ctx, src)
}

// Tests is how to run tests for someone who is writing them.
type Tests struct {
	// Match is a regular expression that selects tests by package and name.
	Match string
	// Print keeps calls of print. Their arguments are not checked, so it is only for one's own files.
	Print bool
}

// Run is Test with these options.
func (t Tests) Run(ctx context.Context, src bundle.Source) (Results, error) {
	// This is what keeps the banned built-ins out, of tests as well as of rules.
	if err := policy.Check(ctx, src); err != nil {
		return nil, err
	}
	modules, err := modulesOf(src)
	if err != nil {
		return nil, err
	}
	data, err := src.Data()
	if err != nil {
		return nil, err
	}
	offline := ast.CapabilitiesForThisVersion()
	offline.AllowNet = []string{}
	failures := watch(modules)

	ctx, cancel := context.WithTimeoutCause(ctx, allTestsLimit,
		fmt.Errorf("the tests did not finish within %v; make them fewer or faster", allTestsLimit))
	defer cancel()
	finished, err := tester.NewRunner().
		SetCompiler(ast.NewCompiler().WithCapabilities(offline).WithEnablePrintStatements(t.Print)).
		SetStore(inmem.NewFromObject(data)).SetModules(modules).Filter(t.Match).
		RaiseBuiltinErrors(true).SetTimeout(testLimit).SetParallel(1).SetCoverageQueryTracer(failures).
		RunTests(ctx, nil)
	if err != nil {
		return nil, err
	}
	var ran []*tester.Result
	for result := range finished {
		ran = append(ran, result)
	}
	if ctx.Err() != nil { // some have not run
		return nil, context.Cause(ctx)
	}
	results := Results{}
	for _, result := range ran {
		results = append(results, resultOf(result, failures))
	}
	slices.SortFunc(results, func(a, b Result) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return results, nil
}

func resultOf(ran *tester.Result, failures *failures) Result {
	r := Result{
		Name:   strings.TrimPrefix(ran.Package, "data.") + "." + ran.Name,
		Place:  placeOf(ran.Location),
		Status: Failed,
		Output: string(ran.Output),
	}
	for name, sub := range ran.SubResults.Iter {
		if sub.Fail && len(sub.SubResults) == 0 {
			r.Cases = append(r.Cases, strings.Join(name, "/"))
		}
	}
	switch {
	case ran.Skip:
		r.Status = Skipped
	case ran.Pass():
		r.Status = Passed
	case topdown.IsCancel(ran.Error):
		r.Cause = fmt.Sprintf("it did not finish within %v", testLimit)
	case ran.Error != nil:
		r.Cause = ran.Error.Error()
	default:
		r.Cause = failures.explain(r.Place)
	}
	return r
}

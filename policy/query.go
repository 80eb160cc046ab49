package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// resultVar is where a query leaves its result. No Rego source can spell it.
const resultVar = ast.Var("halofy result")

// yielding returns a query that binds resultVar to result wherever body holds.
func yielding(body ast.Body, result *ast.Term) ast.Body {
	query := slices.Clone(body)
	query.Append(ast.Equality.Expr(ast.NewTerm(resultVar), result))
	return query
}

// session runs queries on one input. It calls OPA's evaluator directly: a prepared
// rego.Query would add a transaction, metrics and a goroutine to each.
type session struct {
	program *program
	database
	ctx        context.Context
	input      *ast.Term
	incomplete error                // why some of the input is missing
	broken     error                // why there is no database
	helpers    topdown.VirtualCache // the results of the rules that the queries share

	started time.Time
	limit   time.Duration
	expired bool
}

// within gives some queries one deadline, and adds the time that they take to spent.
func (s *session) within(limit time.Duration, spent *time.Duration, queries func()) {
	s.started, s.limit, s.expired = time.Now(), max(0, min(limit, limitsInAll*limit-*spent)), false
	queries()
	*spent += time.Since(s.started)
}

// Cancel and Cancelled make a session a topdown.Cancel. OPA polls it at every
// step, so the deadline needs no timer.
func (s *session) Cancel() { s.expired = true }

func (s *session) Cancelled() bool {
	s.expired = s.expired || time.Since(s.started) > s.limit || s.ctx.Err() != nil
	return s.expired
}

// each passes every result of a query to yield. An error in a built-in function
// is an error here, where OPA by default lets the rule quietly not match.
func (s *session) each(query ast.Body, yield func(*ast.Term) error) (err error) {
	if s.broken != nil {
		return s.broken
	}
	if s.helpers == nil {
		s.helpers = topdown.NewVirtualCache()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("OPA panicked: %v", cause)
		}
		if err == nil {
			return
		}
		s.helpers = nil // a helper that failed must fail the next rule too
		if s.expired {
			err = cmp.Or(s.ctx.Err(), fmt.Errorf("it did not finish within %v", s.limit.Round(time.Millisecond)))
		}
	}()
	return topdown.NewQuery(query).
		WithCompiler(s.program.compiler).WithStore(s.store).WithTransaction(s.txn).
		WithInput(s.input).WithTime(s.started).WithCancel(s).WithVirtualCache(s.helpers).
		WithStrictBuiltinErrors(true).WithMetrics(metrics.NoOp()).
		Iter(s.ctx, func(bound topdown.QueryResult) error { return yield(bound[resultVar]) })
}

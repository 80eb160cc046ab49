package policy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/protocol/event"
)

// How long the rules of one stage may take. All three stages together stay under
// the five seconds after which a hook gives up on the service.
const (
	enforcedLimit = time.Second
	auditLimit    = 250 * time.Millisecond
)

// stage is some rules that are evaluated together.
type stage struct {
	program *program
	rules   []*rule
	index   index
	reach   *reach
	cache   *cache // nil unless the rules depend on the Standing and moment alone
}

func newStage(p *program, rules []*rule) *stage {
	s := &stage{program: p, rules: rules}
	for _, r := range rules {
		for _, c := range conditionsOf(r.source.Body) {
			r.conditions = append(r.conditions, s.index.add(c))
		}
	}
	var volatile bool
	if s.reach, volatile = reachOf(p.compiler, rules); !volatile && s.reach.field("tool") == nil {
		s.cache = newCache()
	}
	return s
}

func (s *stage) run(ctx context.Context, f *facts) verdict {
	switch {
	case len(s.rules) == 0:
		return verdict{}
	case s.cache == nil:
		return s.evaluate(ctx, f)
	}
	return s.cache.get(f.situation, func() verdict { return s.evaluate(ctx, f) })
}

// evaluate runs the audit rules last and against a deadline of their own, so
// that they can neither fail an enforced rule nor use up its time.
func (s *stage) evaluate(ctx context.Context, f *facts) (v verdict) {
	input, incomplete := f.document(s.reach)
	met := s.index.met(input)
	unmet := func(condition int) bool { return !met[condition] }

	enforcing := s.program.session(ctx, input, enforcedLimit)
	var enforced, audited []*rule
	for _, r := range s.rules {
		switch {
		case incomplete == nil && slices.ContainsFunc(r.conditions, unmet):
		case enforcing.audits(r):
			audited = append(audited, r)
		default:
			enforced = append(enforced, r)
		}
	}
	enforcing.apply(enforced, false, incomplete, &v)
	if len(audited) > 0 {
		s.program.session(ctx, input, auditLimit).apply(audited, true, incomplete, &v)
	}
	return v
}

// audits reports whether a rule is known to be in audit mode before it runs.
func (s *session) audits(r *rule) bool {
	if r.modeQuery == nil {
		return r.audits
	}
	audits := false
	err := s.each(r.modeQuery, func(mode *ast.Term) error {
		audits = is(mode, auditMode)
		return nil
	})
	return err == nil && audits
}

// apply adds what rules find to v. If paths are missing from the input, the rules
// that would read them fail instead.
func (s *session) apply(rules []*rule, audit bool, incomplete error, v *verdict) {
	for _, r := range rules {
		err := incomplete
		if err == nil || !readsPaths(s.compiler, r) {
			err = s.each(r.query, func(result *ast.Term) error { return s.record(r, result, v) })
		}
		if err == nil {
			continue
		}
		err = problemAt(r.source.Location, "%w", err)
		v.findings = append(v.findings, r.failed(err, audit))
		v.shaken = true
		if !audit {
			v.failure = cmp.Or(v.failure, err)
		}
		if r.name == withhold {
			v.withhold = event.Categories()
		}
		if s.expired {
			return // the rest would only say the same
		}
	}
}

func (s *session) record(r *rule, result *ast.Term, v *verdict) error {
	if r.name == withhold {
		category, err := categoryOf(result.Value)
		v.withhold = append(v.withhold, category)
		return err
	}
	finding := r.finding(result, s.literals)
	if n := len(v.findings); n == 0 || v.findings[n-1] != finding {
		v.findings = append(v.findings, finding)
	}
	return nil
}

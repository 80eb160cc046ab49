package policy

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/protocol/event"
)

// How long the rules of one stage may take, and how many times that all stages
// may take together. The sum stays under the five seconds after which a hook
// gives up on the service, however many layers there are.
const (
	enforcedLimit = time.Second
	auditLimit    = 250 * time.Millisecond
	limitsInAll   = 3
)

// stage is some rules that are evaluated together.
type stage struct {
	program    *program
	rules      []*rule
	conditions [][]int // of each rule, in the index
	index      probe
	reach      *reach
	cache      *cache        // nil unless the rules depend on the Standing and moment alone
	floor      func() *stage // its rules that cannot be switched off
}

// newStage returns nil, which finds nothing, if there are no rules.
func newStage(p *program, rules []*rule) *stage {
	if len(rules) == 0 {
		return nil
	}
	s := &stage{program: p, rules: rules, conditions: make([][]int, len(rules))}
	for i, r := range rules {
		for _, c := range conditionsOf(r.source.Body) {
			s.conditions[i] = append(s.conditions[i], s.index.add(c))
		}
	}
	var volatile bool
	s.reach, volatile = reachOf(p.compiler, rules)
	if !volatile && s.reach.field("tool") == nil && s.reach.field("budget") == nil && s.reach.field("skills") == nil {
		s.cache = newCache()
	}
	s.floor = sync.OnceValue(func() *stage {
		return newStage(p, slices.DeleteFunc(slices.Clone(rules), func(r *rule) bool { return !r.floor }))
	})
	return s
}

// run returns a verdict that the caller must not change.
func (s *stage) run(ctx context.Context, f *facts) verdict {
	switch {
	case s == nil:
		return verdict{}
	case s.cache == nil || f.unsettled:
		v := s.evaluate(ctx, f)
		v.fleeting = true
		return v
	}
	return s.cache.get(f.situation, f.layer, func() verdict { return s.evaluate(ctx, f) })
}

// evaluate runs the audit rules last and against a deadline of their own, so
// that they can neither fail an enforced rule nor use up its time.
func (s *stage) evaluate(ctx context.Context, f *facts) (v verdict) {
	candidates := s.candidates(f)
	if len(candidates) == 0 {
		return v
	}
	input := newObject(s.reach)
	session := &session{program: s.program, database: s.program.database, ctx: ctx, incomplete: f.describe(input)}
	session.input = input.term()
	if session.store == nil {
		session.database, session.broken = newDatabase(ctx, f.settings.data(candidates[0].gate))
	}
	var audited []*rule
	session.within(enforcedLimit, &f.enforcing, func() {
		var enforced []*rule
		for _, r := range candidates {
			if f.audit || session.audits(r) {
				audited = append(audited, r)
			} else {
				enforced = append(enforced, r)
			}
		}
		session.apply(enforced, false, &v)
	})
	session.within(auditLimit, &f.auditing, func() { session.apply(audited, true, &v) })
	return v
}

// candidates returns the rules that the index cannot rule out. Most calls have
// none, and then the input is never built.
func (s *stage) candidates(f *facts) []*rule {
	found := make(met, len(s.index.all))
	if incomplete := f.describe(probing(&s.index, found)); incomplete != nil {
		return s.rules
	}
	var rules []*rule
	for i, r := range s.rules {
		if found.all(s.conditions[i]) {
			rules = append(rules, r)
		}
	}
	return rules
}

// audits reports whether a rule is known to be in audit mode before it runs.
func (s *session) audits(r *rule) bool {
	if r.modeQuery == nil {
		return r.audits
	}
	audits := false
	err := s.each(r.modeQuery, func(mode *ast.Term) error {
		audits = is(mode, auditMode) || is(mode, offMode) && s.program.store == nil // a starter rule that is off
		return nil
	})
	return err == nil && audits
}

// apply adds what rules find to v. If paths are missing from the input, the rules
// that would read them fail instead.
func (s *session) apply(rules []*rule, audit bool, v *verdict) {
	for _, r := range rules {
		err := s.incomplete
		if err == nil || !readsPaths(s.program.compiler, r) {
			err = s.each(r.query, func(result *ast.Term) error { return s.record(r, result, audit, v) })
		}
		if err == nil {
			continue
		}
		err = problemAt(r.source.Location, "%w", err)
		v.findings = append(v.findings, r.failed(err, audit))
		v.fleeting = true
		if !audit {
			v.failure = cmp.Or(v.failure, err)
		}
		if r.name == withhold {
			v.withhold = event.Categories()
		} else if r.setting != nil && r.name == captureSetting {
			v.level = event.Nothing
		}
		if s.expired {
			return // the rest would only say the same
		}
	}
}

func (s *session) record(r *rule, result *ast.Term, audit bool, v *verdict) error {
	switch {
	case r.name == withhold:
		category, err := categoryOf(result.Value)
		v.withhold = append(v.withhold, category)
		return err
	case r.setting != nil:
		if err := r.setting.check(result); err != nil {
			return err
		}
		if r.name == captureSetting {
			v.level = v.level.Least(event.Level(textOf(result)))
		}
		v.settings = v.settings.with(settings{r.name: result.Value})
		return nil
	}
	finding := r.finding(result, s.program.literals)
	finding.Audit = finding.Audit || audit
	if n := len(v.findings); n == 0 || v.findings[n-1] != finding {
		v.findings = append(v.findings, finding)
	}
	return nil
}

package policy

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/protocol/event"
)

// Who may approve a grant.
const (
	ByAdmin = "admin"
	BySelf  = "self" // the person, in the browser, or an admin
	never   = "never"
)

// RuleInfo is what is known of a rule without running it.
type RuleInfo struct {
	ID, Gate, File string
	Line           int
	Message        string // if it is constant
	Grantable      string // as in Finding
}

// Rule finds a rule among those that may apply to a member of team. Where several
// share the id, it is the one that is hardest to get a grant for.
func (e *Engine) Rule(team, id string) (RuleInfo, bool) {
	name, failed := strings.CutPrefix(id, failedPrefix)
	var named, computed, audited *rule
	consider := func(s *stage, audit bool) {
		if s == nil {
			return
		}
		for _, r := range s.rules {
			switch mayBe := r.computed && s.program.literals[ast.String(name)]; {
			case r.id != name && !mayBe:
			case audit: // it must not change how an enforced rule is granted
				audited = stricter(audited, r)
			case r.id == name:
				named = stricter(named, r)
			default:
				computed = stricter(computed, r)
			}
		}
	}
	for _, rules := range e.defaults.gates {
		consider(rules(), false)
	}
	consider(e.defaults.finding().objections, false)
	for _, l := range e.candidates(team) {
		if rules, err := l.compiled(); err == nil {
			for _, s := range []*stage{rules.capture, rules.level, rules.finding.settings, rules.finding.objections} {
				consider(s, l.Audit)
			}
			for _, gate := range gates() {
				consider(rules.gates[gate].settings, l.Audit)
				consider(rules.gates[gate].objections, l.Audit)
			}
		}
	}
	for _, r := range []*rule{named, computed, audited} {
		if r != nil {
			at := r.source.Location
			info := RuleInfo{ID: id, Gate: r.gate, File: at.File, Line: at.Row}
			if !failed {
				info.Message, info.Grantable = r.message, r.grantable
			}
			return info, true
		}
	}
	return RuleInfo{}, false
}

func stricter(a, b *rule) *rule {
	if a == nil || ease(b.grantable) < ease(a.grantable) {
		return b
	}
	return a
}

func ease(grantable string) int { return slices.Index([]string{"", ByAdmin, BySelf}, grantable) }

// grantableBy reads what a rule says under "grant", if anything. A word that is not
// known might have been meant as "never".
func grantableBy(grant *ast.Term) string {
	switch {
	case grant == nil || is(grant, ByAdmin):
		return ByAdmin
	case is(grant, BySelf):
		return BySelf
	}
	return ""
}

// grant settles who may grant each finding, and lifts those that have a grant,
// unless the call would be refused all the same.
func (e *Engine) grant(d *Decision, q Question) {
	refused := false
	for i := range d.Findings {
		f := &d.Findings[i]
		if f.Grantable != "" {
			// The server goes by Rule, so a grant that it approves must not lift a stricter finding.
			if info, _ := e.Rule(q.Person.Team, f.ID); info.Grantable != BySelf {
				f.Grantable = slices.MinFunc([]string{f.Grantable, info.Grantable}, byEase)
			} else if f.Grantable != BySelf {
				f.Grantable = ""
			}
		}
		blocks := f.Outcome == event.Deny || f.Outcome == event.Ask && q.CannotAsk
		refused = refused || blocks && !f.Audit && (f.Grantable == "" || q.Grants[f.ID] == "")
		// If the list was cut short here, what is missing may refuse too.
		refused = refused || i == event.MaxRules-1 && !f.Audit && f.Outcome != event.Warn
	}
	for i := range d.Findings {
		if f := &d.Findings[i]; !refused && f.Grantable != "" {
			f.Grant = q.Grants[f.ID]
		}
	}
	if at := slices.IndexFunc(d.Findings, Finding.stands); at >= 0 {
		d.Outcome = d.Findings[at].Outcome
	}
}

func byEase(a, b string) int { return ease(a) - ease(b) }

package authoring

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"halofy-agent/policy"
	"halofy-agent/protocol/event"
)

// comparison is how the two releases treat one event.
type comparison struct {
	before, after event.Outcome // both empty where the screen found them to agree
	shifts        []shift
	doubt         Doubt // why there may be more shifts, if there may
	call          *event.Call
}

// shift is a rule's effect under each release. They are the same only for an audit
// rule, whose findings are of interest although they are not new.
type shift struct{ rule, before, after string }

func (s shift) changes() bool { return s.before != s.after }

// judge compares the two releases on one event.
func (r *replaying) judge(ctx context.Context, a *Archived) comparison {
	host, known := r.hosts[a.Host]
	switch {
	case a.bare():
		return comparison{doubt: Doubt{Reason: NoContent}}
	case !known:
		return comparison{doubt: Doubt{Reason: UnknownHost, Field: a.Host}}
	}
	q, missing := r.question(a, host)
	blind := r.reading(q, missing)
	c := r.compare(ctx, q, blind)
	if len(blind) > 0 {
		c.doubt = Doubt{Reason: NotArchived, Rule: cmp.Or(blind[0].id, blind[0].Where()), Field: blind[0].reading(missing...)}
	}

	// A secret could be any text. What a rule finds both with the placeholder and with
	// another word is owed to the rest of the call, but its silence proves nothing.
	suspects := r.reading(q, a.redacted(r.placeholder))
	if slices.ContainsFunc(suspects, func(r *rule) bool { return r.inspects }) {
		other, _ := r.question(a.refilled(r.placeholder), host)
		if again := r.compare(ctx, other, blind); !slices.Equal(c.shifts, again.shifts) {
			c = comparison{}
		}
		c.doubt = cmp.Or(c.doubt, Doubt{Reason: Redacted})
	}
	c.call = q.Call
	return c
}

// reading returns the changed rules that apply to a question and read one of fields.
func (r *replaying) reading(q policy.Question, fields []string) (rules []*rule) {
	for _, changed := range r.screen.changed {
		if (q.Call != nil || changed.gate != "tool") && changed.reading(fields...) != "" {
			rules = append(rules, changed)
		}
	}
	return rules
}

// compare decides a question under both releases, as if the blind rules were in neither.
func (r *replaying) compare(ctx context.Context, q policy.Question, blind []*rule) (c comparison) {
	isBlind := func(f policy.Finding) bool {
		return slices.ContainsFunc(blind, func(r *rule) bool {
			return r.name != "withhold" && r.gate == f.Gate && (r.id == "" || r.id == f.ID || failedPrefix+r.id == f.ID)
		})
	}
	decide := func(engine *policy.Engine) (outcome event.Outcome, effects map[string]string) {
		d := engine.Decide(ctx, q)
		effects = map[string]string{}
		for _, f := range slices.DeleteFunc(d.Findings, isBlind) { // the most severe come first
			if effects[f.ID] = cmp.Or(effects[f.ID], effectOf(f)); !f.Audit {
				outcome = cmp.Or(outcome, f.Outcome)
			}
		}
		if !slices.ContainsFunc(blind, func(r *rule) bool { return r.name == "withhold" }) {
			for _, category := range d.Withhold {
				effects["withhold:"+string(category)] = "withhold"
			}
		}
		return cmp.Or(outcome, event.Allow), effects
	}

	if findings, agree := r.screen.agree(ctx, q); agree {
		for _, f := range findings {
			if f.Audit {
				c.shifts = append(c.shifts, shift{f.ID, effectOf(f), effectOf(f)})
			}
		}
	} else {
		var before, after map[string]string
		c.before, before = decide(r.published)
		c.after, after = decide(r.draft)
		for id, effect := range before {
			if after[id] == "" {
				c.shifts = append(c.shifts, shift{id, effect, ""})
			}
		}
		for id, effect := range after {
			if effect != before[id] || strings.HasSuffix(effect, inAudit) {
				c.shifts = append(c.shifts, shift{id, before[id], effect})
			}
		}
	}
	slices.SortFunc(c.shifts, func(a, b shift) int { return cmp.Compare(a.rule, b.rule) })
	return c
}

func effectOf(f policy.Finding) string {
	if f.Audit {
		return string(f.Outcome) + inAudit
	}
	return string(f.Outcome)
}

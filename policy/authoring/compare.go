package authoring

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"halofy-agent/policy"
	"halofy-agent/protocol/event"
)

// failedPrefix starts the id of a finding that stands for a rule's failure.
const failedPrefix = "error:"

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
	c := r.compare(ctx, q, a, blind)
	if len(blind) > 0 {
		c.doubt = Doubt{Reason: NotArchived, Rule: cmp.Or(blind[0].id, blind[0].Where()), Field: blind[0].field}
	}

	// A secret could be any text. What a rule finds both with the placeholder and with
	// another word is owed to the rest of the call, but its silence proves nothing.
	suspects := r.reading(q, a.redacted(r.placeholder))
	if slices.ContainsFunc(suspects, func(r reader) bool { return r.inspects }) {
		other, _ := r.question(a.refilled(r.placeholder), host)
		if again := r.compare(ctx, other, a, blind); !slices.Equal(c.shifts, again.shifts) {
			c = comparison{}
		}
		c.doubt = cmp.Or(c.doubt, Doubt{Reason: Redacted})
	}
	c.call = q.Call
	return c
}

// reader is a changed rule, and a field that it reads.
type reader struct {
	*rule
	field string
}

// reading returns the changed rules that apply to a question and read one of fields.
func (r *replaying) reading(q policy.Question, fields []string) (readers []reader) {
	for _, field := range fields {
		known, found := r.readers.Load(field)
		if !found {
			known = slices.DeleteFunc(slices.Clone(r.screen.changed), func(r *rule) bool { return !r.touches(field) })
			r.readers.Store(field, known)
		}
		for _, changed := range known.([]*rule) {
			if q.Call != nil || changed.gate != "tool" {
				readers = append(readers, reader{changed, field})
			}
		}
	}
	return readers
}

// compare decides a question under both releases, as if the blind rules were in neither.
func (r *replaying) compare(ctx context.Context, q policy.Question, a *Archived, blind []reader) (c comparison) {
	if findings, agree := r.screen.agree(ctx, q); agree {
		for _, f := range findings {
			if f.Audit {
				c.shifts = append(c.shifts, shift{f.ID, effectOf(f), effectOf(f)})
			}
		}
		return c
	}
	var before, after map[string]string
	c.before, before = r.decide(ctx, r.published, q, a, blind)
	c.after, after = r.decide(ctx, r.draft, q, a, blind)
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
	slices.SortFunc(c.shifts, func(a, b shift) int { return cmp.Compare(a.rule, b.rule) })
	return c
}

// effects returns a decision's outcome and what each rule did, leaving the blind rules out.
func effects(d policy.Decision, blind []reader) (outcome event.Outcome, byRule map[string]string) {
	byRule = map[string]string{}
	for _, f := range d.Findings { // the most severe come first
		if slices.ContainsFunc(blind, func(r reader) bool { return r.mayGive(f) }) {
			continue
		}
		if byRule[f.ID] = cmp.Or(byRule[f.ID], effectOf(f)); !f.Audit {
			outcome = cmp.Or(outcome, f.Outcome)
		}
	}
	if !slices.ContainsFunc(blind, func(r reader) bool { return r.name == withhold }) {
		for _, category := range d.Withhold {
			byRule[withhold+":"+string(category)] = withhold
		}
	}
	return cmp.Or(outcome, event.Allow), byRule
}

func (r *rule) mayGive(f policy.Finding) bool {
	named := r.id == "" || r.setting || r.id == strings.TrimPrefix(f.ID, failedPrefix)
	return r.name != withhold && r.gate == f.Gate && named
}

func effectOf(f policy.Finding) string {
	if f.Audit {
		return string(f.Outcome) + inAudit
	}
	return string(f.Outcome)
}

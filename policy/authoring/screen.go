package authoring

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
)

// screen tells cheaply that two releases agree on a question. A rule that is the
// same in both finds the same, so they can differ only where a changed rule finds
// something. Its engines hold just those rules, and the draft's audit rules.
type screen struct {
	published *policy.Engine // nil if the draft only adds rules
	draft     *policy.Engine
	// changed has the rules of either release that the other lacks.
	changed []*rule
	// quiet has the ids that only unchanged rules give their findings.
	quiet map[string]bool
	// privacy means that some rule of halofy.privacy has changed. Those act on what is found in an
	// event, and not only by objecting, so the screen cannot vouch for any event then.
	privacy bool
}

func newScreen(ctx context.Context, published, draft bundle.Release) (*screen, error) {
	teams := slices.AppendSeq(slices.Collect(maps.Keys(published.Teams)), maps.Keys(draft.Teams))
	slices.Sort(teams)
	teams = slices.Compact(teams)
	before, cutPublished := partsOf(published, teams, false)
	after, cutDraft := partsOf(draft, teams, true)
	parts := slices.Concat(before, after)
	for _, p := range parts {
		var err error
		if p.rules, err = outline(ctx, p.Source); err != nil {
			return nil, err
		}
	}

	for _, p := range parts {
		p.everywhere = p.common(parts)
	}

	s := &screen{quiet: map[string]bool{}}
	loud, removes := map[string]bool{}, false
	for _, p := range parts {
		same, changed := p.split(parts)
		for _, r := range changed {
			loud[r.id], removes = true, removes || !p.draft
			s.privacy = s.privacy || r.gate == privacyGate
		}
		// A default rule that only goes into audit mode, or out of it, reads nothing new.
		changed = slices.DeleteFunc(changed, func(r *rule) bool { return r.builtIn && p.everywhere[r.sum] })
		s.changed = append(s.changed, changed...)
		for _, r := range same {
			s.quiet[r.id] = true
		}
		p.Source = without(p.Source, slices.DeleteFunc(same, func(r *rule) bool {
			return r.builtIn || r.shared || r.setting || p.draft && (p.Audit || r.mode != enforced)
		}))
	}
	maps.DeleteFunc(s.quiet, func(id string, _ bool) bool { return loud[id] || loud[""] })

	var err error
	if s.draft, err = engineOf(ctx, cutDraft()); err == nil && removes {
		s.published, err = engineOf(ctx, cutPublished())
	}
	return s, err
}

// without returns src with some rules blanked out.
func without(src bundle.Source, rules []*rule) bundle.Source {
	cut := bundle.Source{}
	for name, text := range src {
		cut[name] = bytes.Clone(text)
	}
	for _, r := range rules {
		copy(cut[r.File][r.source.Offset:], bytes.Repeat([]byte(" "), len(r.source.Text)))
	}
	return cut
}

// agree reports whether no changed rule has anything to say. If so, the findings
// that it returns include those of all the draft's audit rules.
func (s *screen) agree(ctx context.Context, q policy.Question) ([]policy.Finding, bool) {
	if s.privacy {
		return nil, false
	}
	silent := func(d policy.Decision) bool {
		return len(d.Withhold) == 0 && !slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return !s.quiet[f.ID] })
	}
	d := s.draft.Decide(ctx, q)
	return d.Findings, silent(d) && (s.published == nil || silent(s.published.Decide(ctx, q)))
}

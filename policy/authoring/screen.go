package authoring

import (
	"bytes"
	"context"
	"crypto/sha256"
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
}

// part is one layer of a release, and its rules.
type part struct {
	*bundle.Layer
	team  string // empty for the base and the stage, which take each other's place
	draft bool
	rules []*rule
}

// partsOf copies a release, so that its layers can be cut down. It has a layer for each of teams.
func partsOf(release bundle.Release, teams []string, draft bool) (parts []*part, assemble func() bundle.Release) {
	parts = []*part{{Layer: &release.Base, draft: draft}}
	if release.Stage != nil {
		release.Stage = new(*release.Stage)
		parts = append(parts, &part{Layer: &release.Stage.Layer, draft: draft})
	}
	for _, team := range teams {
		parts = append(parts, &part{Layer: new(release.Teams[team]), team: team, draft: draft})
	}
	return parts, func() bundle.Release {
		release.Teams = maps.Clone(release.Teams)
		for _, p := range parts {
			if _, has := release.Teams[p.team]; has {
				release.Teams[p.team] = *p.Layer
			}
		}
		return release
	}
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

	s := &screen{quiet: map[string]bool{}}
	loud, removes := map[string]bool{}, false
	for _, p := range parts {
		var dropped []*rule
		everywhere, sameMode := p.common(parts)
		for _, r := range p.rules {
			if everywhere[r.sum] && sameMode {
				s.quiet[r.id] = true
				if audits := p.draft && (p.Audit || r.mode != enforced); !audits && !r.builtIn && !r.shared {
					dropped = append(dropped, r)
				}
				continue
			}
			loud[r.id], removes = true, removes || !p.draft
			if !everywhere[r.sum] || !r.builtIn {
				s.changed = append(s.changed, r)
			}
		}
		p.Source = without(p.Source, dropped)
	}
	maps.DeleteFunc(s.quiet, func(id string, _ bool) bool { return loud[id] || loud[""] })

	var err error
	if s.draft, err = engineOf(ctx, cutDraft()); err == nil && removes {
		s.published, err = engineOf(ctx, cutPublished())
	}
	return s, err
}

// common returns the rules that every layer in p's place has, and whether all or none of those layers audit.
func (p *part) common(parts []*part) (everywhere map[[sha256.Size]byte]bool, sameMode bool) {
	everywhere, sameMode = p.sums(), true
	for _, other := range parts {
		if other.team == p.team {
			has := other.sums()
			maps.DeleteFunc(everywhere, func(sum [sha256.Size]byte, _ bool) bool { return !has[sum] })
			sameMode = sameMode && other.Audit == p.Audit
		}
	}
	return everywhere, sameMode
}

func (p *part) sums() map[[sha256.Size]byte]bool {
	sums := map[[sha256.Size]byte]bool{}
	for _, r := range p.rules {
		sums[r.sum] = true
	}
	return sums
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
	silent := func(d policy.Decision) bool {
		return len(d.Withhold) == 0 && !slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return !s.quiet[f.ID] })
	}
	d := s.draft.Decide(ctx, q)
	return d.Findings, silent(d) && (s.published == nil || silent(s.published.Decide(ctx, q)))
}

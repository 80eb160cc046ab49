package authoring

import (
	"crypto/sha256"
	"maps"
	"slices"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
)

// part is one layer of a release, and its rules.
type part struct {
	*bundle.Layer
	team  string // empty for the base and the stage, which take each other's place
	draft bool
	rules []*rule
	// everywhere has the sums of those rules that every layer in its place has.
	everywhere map[[sha256.Size]byte]bool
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

// split sorts p's rules into those that act the same in every layer that has p's place, and the rest.
func (p *part) split(parts []*part) (same, changed []*rule) {
	unsettled := slices.ContainsFunc(parts, func(other *part) bool {
		if other.team == p.team {
			return other.Audit != p.Audit
		}
		// A team's rules see the settings and the review table of the layers below.
		return (other.team == "" || protocol.Inherits(p.team, other.team)) && p.team != "" &&
			slices.ContainsFunc(other.rules, func(r *rule) bool { return r.builtIn && !other.everywhere[r.sum] })
	})
	for _, r := range p.rules {
		if p.everywhere[r.sum] && !unsettled {
			same = append(same, r)
		} else {
			changed = append(changed, r)
		}
	}
	return same, changed
}

// common returns the sums of the rules that every layer in p's place has.
func (p *part) common(parts []*part) map[[sha256.Size]byte]bool {
	everywhere := p.sums()
	for _, other := range parts {
		if other.team == p.team {
			has := other.sums()
			maps.DeleteFunc(everywhere, func(sum [sha256.Size]byte, _ bool) bool { return !has[sum] })
		}
	}
	return everywhere
}

func (p *part) sums() map[[sha256.Size]byte]bool {
	sums := map[[sha256.Size]byte]bool{}
	for _, r := range p.rules {
		sums[r.sum] = true
	}
	return sums
}

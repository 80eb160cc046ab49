package bundle

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"halofy-agent/protocol"
)

const everyone = 100 // percent

// Release is all that an organization has in force at one revision. Every device
// gets the whole of it and works out which parts apply to each account, so that a
// rollout, a rollback and a switch are all just the next revision.
type Release struct {
	// Base applies to everyone whom Stage does not cover.
	Base Layer `json:"base"`
	// Stage takes the place of Base for some, while it is being rolled out. In audit
	// mode it runs beside Base instead, which stays enforced.
	Stage *Stage `json:"stage,omitempty"`
	// Teams has layers, by team, that apply on top to that team and those below it.
	// Each is judged by itself, so it can only add objections.
	Teams    map[string]Layer `json:"teams,omitempty"`
	Switches []Switch         `json:"switches,omitempty"`
	// Reviews are the versions that were approved on evidence. In the review table they
	// come after the agent's own rows and before those of any layer.
	Reviews []protocol.Review `json:"reviews,omitempty"`
}

// Layer is one published folder.
type Layer struct {
	Source Source `json:"source,omitempty"`
	// Audit records what its rules and settings would newly refuse, and refuses none of it.
	Audit bool `json:"audit,omitempty"`
}

// Stage is a Layer for the members of some teams, and for a share of everyone else.
type Stage struct {
	Layer
	Teams   []string `json:"teams,omitempty"`
	Percent int      `json:"percent,omitempty"`
}

// Switch turns one part of the agent off.
type Switch struct {
	// Name is "adapter:HOST", "gate:PACKAGE", "collector:transcripts" or "collector:subscriptions".
	Name string `json:"name"`
	// Team is whom it is off for, with the teams below. Empty is everyone, signed in or not.
	Team string `json:"team,omitempty"`
}

// CoversTeam reports whether every member of a team is in the stage.
func (s *Stage) CoversTeam(team string) bool {
	return s.Percent >= everyone ||
		slices.ContainsFunc(s.Teams, func(scope string) bool { return protocol.Inherits(team, scope) })
}

// Covers reports whether the stage applies to a member of team, who is known by
// name. A name always falls on the same percent, so widening drops no one.
func (s *Stage) Covers(team, name string) bool {
	sum := sha256.Sum256([]byte(strings.ToLower(name)))
	return s.CoversTeam(team) || int(binary.BigEndian.Uint32(sum[:])%everyone) < s.Percent
}

// Off reports whether a switch of this name is off for a member of team.
func (r Release) Off(team, name string) bool {
	return slices.ContainsFunc(r.Switches, func(s Switch) bool {
		return s.Name == name && (s.Team == "" || protocol.Inherits(team, s.Team))
	})
}

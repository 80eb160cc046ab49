package bundle

// Release is all that an organization has in force at one revision. Every device
// gets the whole of it and works out which parts apply to each account, so that a
// rollout, a rollback and a switch are all just the next revision.
type Release struct {
	// Base applies to everyone whom Stage does not cover.
	Base Layer `json:"base"`
	// Stage takes the place of Base for some, while it is being rolled out.
	Stage *Stage `json:"stage,omitempty"`
	// Teams has layers, by team, that apply on top to that team and those below it.
	// Each is judged by itself, so it can only add objections.
	Teams    map[string]Layer `json:"teams,omitempty"`
	Switches []Switch         `json:"switches,omitempty"`
}

// Layer is one published folder.
type Layer struct {
	Source Source `json:"source,omitempty"`
	// Audit records what its rules find, and enforces none of them.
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

package admin

import "halofy-agent/protocol"

// SpendingQuery selects one month of a team, or else of all that the caller may see.
type SpendingQuery struct {
	Team  string `json:"team,omitempty"`
	Month string `json:"month,omitempty"` // such as 2027-01; empty for this one
	// Brief leaves out Teams, Models, Hosts and People.
	Brief bool `json:"brief,omitempty"`
}

// MaxShares is the most teams, models, hosts or people that a Spending names.
const MaxShares = 10

// Spending is a month's usage at a glance. Unlike Usage, it is quick for any size of fleet.
type Spending struct {
	Month string     `json:"month"`
	Today string     `json:"today"`
	Zone  string     `json:"zone"`
	Tops  []string   `json:"tops"` // the teams that it adds up, each with those below it
	Total Spend      `json:"total"`
	Days  []UsageRow `json:"days"` // those with any usage
	// These have the largest shares first. Teams are those just below Tops, and the direct members of Tops.
	Teams  []Share `json:"teams,omitempty"`
	Models []Share `json:"models,omitempty"`
	Hosts  []Share `json:"hosts,omitempty"`
	People []Share `json:"people,omitempty"`
}

// Share is what one team, model, host or person has used.
type Share struct {
	Name string `json:"name,omitempty"`
	// Direct means the members of the team itself, without the teams below it.
	Direct bool `json:"direct,omitempty"`
	protocol.Amount
}

// MaxPlans is the most plans in Plans.
const MaxPlans = 15

// Plans has the most common ways of paying, the commonest first.
type Plans struct {
	Plans []Plan `json:"plans"`
}

// Plan counts the installations of a host that are paid for in one way.
type Plan struct {
	Host          string `json:"host"`
	Kind          string `json:"kind"`
	Plan          string `json:"plan,omitempty"`
	Installations int    `json:"installations"`
}

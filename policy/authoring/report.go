package authoring

import (
	"time"

	"halofy-agent/protocol/event"
)

// Report is what a replay found. Each event is changed, unchanged or undetermined.
type Report struct {
	Events int `json:"events"`
	People int `json:"people"`
	// Changed counts the events on which some rule would act differently, in audit mode too.
	Changed      int `json:"changed"`
	Unchanged    int `json:"unchanged"`
	Undetermined int `json:"undetermined"`

	Outcomes []Turn  `json:"outcomes"` // those of Changed that people would notice
	Rules    []Group `json:"rules"`
	// Audited has what audit rules find under both releases alike.
	Audited []Group `json:"audited"`
	Doubts  []Doubt `json:"doubts"`
}

// Turn counts the events that go from one outcome to another.
type Turn struct {
	Before event.Outcome `json:"before"`
	After  event.Outcome `json:"after"`
	Events int           `json:"events"`
}

// Group is the events on which one rule goes from one effect to another.
type Group struct {
	Rule string `json:"rule"`
	Place
	// Before and After are as in RuleChange, and absent where the rule finds nothing.
	Before   string    `json:"before,omitempty"`
	After    string    `json:"after,omitempty"`
	Events   int       `json:"events"`
	People   []string  `json:"people"`   // the most affected first
	Examples []Example `json:"examples"` // the latest that differ from each other
}

// Example is one event of a Group.
type Example struct {
	Event   string    `json:"event"`
	Time    time.Time `json:"time"`
	Person  string    `json:"person"`
	Host    string    `json:"host"`
	Session string    `json:"session"`
	Text    string    `json:"text"` // the start of the command, path, URL or arguments
}

// The reasons for a Doubt.
const (
	NoContent   = "no_content"   // it was not shared, was left out or has expired
	Redacted    = "redacted"     // a changed rule looks inside text that held a secret
	NotArchived = "not_archived" // a changed Rule reads a Field that no event records
	UnknownHost = "unknown_host" // Field is a host that this version has no adapter for
)

// Doubt counts the events that are undetermined for one reason.
type Doubt struct {
	Reason string `json:"reason"`
	Rule   string `json:"rule,omitempty"`
	Field  string `json:"field,omitempty"`
	Events int    `json:"events"`
}

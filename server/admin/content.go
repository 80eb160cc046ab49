package admin

import (
	"time"

	"halofy-agent/protocol"
)

// Published is one document or skill that a team has.
type Published struct {
	protocol.Item
	Title     string    `json:"title,omitempty"` // a skill's description, or a document's first heading
	Published time.Time `json:"published"`
	By        string    `json:"by"`
	// Body is given only when one item is asked for.
	Body string `json:"body,omitempty"`
}

// ContentFilter selects what is published. An empty field selects all.
type ContentFilter struct {
	Kind protocol.Kind `json:"kind,omitempty"`
	// Team selects what that team's members receive: its own content, and that of the teams above it.
	Team string `json:"team,omitempty"`
}

// ContentName names one published item.
type ContentName struct {
	Team string        `json:"team"`
	Kind protocol.Kind `json:"kind"`
	Name string        `json:"name"`
}

// DeliveryQuery selects receipts. An empty field selects all.
type DeliveryQuery struct {
	Person string `json:"person,omitempty"`
	Team   string `json:"team,omitempty"` // with the teams below it
}

// Publication changes one kind of a team's content, all at once or not at all.
type Publication struct {
	Team string        `json:"team"`
	Kind protocol.Kind `json:"kind"`
	// Bodies has what to add or replace, by name.
	Bodies map[string]string `json:"bodies,omitempty"`
	// Withdraw names what to take away. With Prune, that is all which Bodies does not name.
	Withdraw []string `json:"withdraw,omitempty"`
	Prune    bool     `json:"prune,omitempty"`
	// Preview checks it and says what it would change, and changes nothing.
	Preview bool `json:"preview,omitempty"`
}

// Outcome is what a Publication changed, or would change.
type Outcome struct {
	Team    string          `json:"team"`
	Changes []ContentChange `json:"changes"`
	People  int             `json:"people"` // who are in the team, or in one below it
	Applied bool            `json:"applied"`
}

// ContentChange is what happens to one item.
type ContentChange struct {
	protocol.Item
	Action string `json:"action"` // one of those below
	// Before is the body that is replaced. Only a preview has it.
	Before string `json:"before,omitempty"`
}

// The actions of a ContentChange.
const (
	Added     = "add"
	Replaced  = "replace"
	Withdrawn = "withdraw"
	Unchanged = "unchanged"
)

// Deliveries is the receipts of one signed-in account, for each host that has consent to delivery.
type Deliveries struct {
	Person   string    `json:"person"`
	Team     string    `json:"team"`
	Device   string    `json:"device"`
	Hostname string    `json:"hostname"`
	Account  string    `json:"account"`
	Seen     time.Time `json:"seen,omitzero"` // when the device last reported
	// Version is that of the content which the account should have. A receipt for another is pending.
	Version string `json:"version,omitempty"`
	// Declined means that the person has not consented to delivery. There are then no receipts.
	Declined bool                `json:"declined,omitempty"`
	Hosts    []protocol.Delivery `json:"hosts"`
}

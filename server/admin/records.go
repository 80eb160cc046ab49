package admin

import "time"

// AuditCheck asks for the audit log to be verified.
type AuditCheck struct {
	// Checkpoint is one from an earlier AuditReport. The log must still lead through it.
	Checkpoint string `json:"checkpoint,omitempty"`
}

// AuditReport says whether the audit log is as the server wrote it.
type AuditReport struct {
	Intact     bool     `json:"intact"`
	Entries    int64    `json:"entries"`
	Amended    int64    `json:"amended"`              // by erasures
	Checkpoint string   `json:"checkpoint,omitempty"` // names the last entry of an intact log
	Problems   []string `json:"problems,omitempty"`   // the first few
}

// Retention is how long content is kept.
type Retention struct {
	Days       int `json:"days"`
	Disclosure int `json:"disclosure"` // the version of the consent screen that says so
	// Earlier has the days for content that is collected under each older version.
	Earlier map[int]int `json:"earlier,omitempty"`
	Held    int64       `json:"held"` // people under a legal hold
}

// Confirmation turns a preview into the deed.
type Confirmation struct {
	Apply bool `json:"apply,omitempty"`
	// All allows a selection of everything, which is otherwise refused.
	All bool `json:"all,omitempty"`
}

// NewRetention changes how long content is kept.
type NewRetention struct {
	Days int `json:"days"`
	Confirmation
}

// Purge deletes content ahead of its retention.
type Purge struct {
	Before time.Time `json:"before"`
	// Events deletes the events' metadata as well, except for usage.
	Events bool `json:"events,omitempty"`
	Confirmation
}

// Deletion is what a change deleted, or would.
type Deletion struct {
	Applied bool             `json:"applied"`
	Before  time.Time        `json:"before,omitzero"`
	Rows    map[string]int64 `json:"rows"` // by table
	Held    int64            `json:"held"` // rows that a legal hold keeps
	// AsksAgain means that the consent screen gets a new version.
	AsksAgain bool `json:"asks_again,omitempty"`
}

// Hold keeps a person's data from retention and erasure.
type Hold struct {
	Matter string    `json:"matter"`
	Person string    `json:"person"`
	Actor  string    `json:"actor"`
	Placed time.Time `json:"placed"`
}

// NewHold places a hold on a person, or on those who are now in a team or below it.
type NewHold struct {
	Matter string `json:"matter"`
	Scope  string `json:"scope"` // an email address, or a team's path
}

// HoldRelease ends all the holds of a matter.
type HoldRelease struct {
	Matter string `json:"matter"`
	Apply  bool   `json:"apply,omitempty"`
}

// HoldChange is how many holds were placed or released, or would be.
type HoldChange struct {
	Applied bool  `json:"applied"`
	People  int64 `json:"people"`
	// Rows is what a release leaves past its retention, by table.
	Rows map[string]int64 `json:"rows,omitempty"`
}

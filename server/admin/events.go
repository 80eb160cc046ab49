package admin

import (
	"time"

	"halofy-agent/protocol/event"
)

// Record is an archived event, with who sent it and from where.
type Record struct {
	event.Event
	Person   string    `json:"person"` // the email address
	Team     string    `json:"team"`   // when the event arrived
	Device   string    `json:"device"`
	Account  string    `json:"account"`
	Received time.Time `json:"received"`
	// ContentExpired means that the event had content, which retention has deleted.
	ContentExpired bool `json:"content_expired,omitempty"`
	// ContentWithheld means that the event has content, which was not asked for or may not be read.
	ContentWithheld bool `json:"content_withheld,omitempty"`
}

// Filter selects events. An empty field selects all.
type Filter struct {
	Person  string     `json:"person,omitempty"`
	Team    string     `json:"team,omitempty"` // with the teams below it
	Host    string     `json:"host,omitempty"`
	Session string     `json:"session,omitempty"`
	Type    event.Type `json:"type,omitempty"`
	Since   time.Time  `json:"since,omitzero"` // inclusive
	Until   time.Time  `json:"until,omitzero"` // exclusive
}

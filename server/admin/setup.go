package admin

import (
	"time"

	"halofy-agent/protocol"
)

// Setup is an account that offers its setup, and how the latest request for that stands.
type Setup struct {
	Person   string                `json:"person"`
	Team     string                `json:"team"`
	Device   string                `json:"device"`
	Hostname string                `json:"hostname"`
	Account  string                `json:"account"`
	Scopes   []protocol.SetupScope `json:"scopes"`
	State    SetupState            `json:"state"`
	Expires  time.Time             `json:"expires,omitzero"`  // of a request that has had no answer
	Reported time.Time             `json:"reported,omitzero"` // when the current report arrived
	Files    int                   `json:"files"`
	// Report is there only if it was asked for.
	Report *protocol.SetupReport `json:"report,omitempty"`
}

// SetupState is how the latest request for a setup stands.
type SetupState string

// The states. An account that is offline or paused leaves a request waiting, and then unavailable.
const (
	SetupOffered     SetupState = "offered"
	SetupWaiting     SetupState = "waiting"
	SetupUnavailable SetupState = "unavailable"
	SetupReported    SetupState = "reported"
)

// SetupQuery selects the setups of one person, of one team, or else all.
type SetupQuery struct {
	Person string `json:"person,omitempty"`
	Team   string `json:"team,omitempty"`
}

// NewSetupRequest asks a person's accounts for their setup.
type NewSetupRequest struct {
	Person string `json:"person"`
	Scope  string `json:"scope,omitempty"` // an id or a label; empty for all
}

package gate

import (
	"time"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Origin is the session that events come from.
type Origin struct {
	Host       string `json:"host"`
	Session    string `json:"session"`
	Profile    string `json:"profile"`
	Project    string `json:"project,omitempty"`
	Version    string `json:"version,omitempty"`
	Mode       string `json:"mode,omitempty"`
	Model      string `json:"model,omitempty"`
	Permission string `json:"permission,omitempty"`
	OwnKey     bool   `json:"own_key,omitempty"`
	// Pinned means that the gateway meters each of its responses.
	Pinned bool `json:"pinned,omitempty"`
}

// Capture is what one hook leaves behind.
type Capture struct {
	Origin
	Time   time.Time    `json:"time"`
	Moment hosts.Moment `json:"moment"`
	Echo   Echo         `json:"echo"`

	// Paused means that a pause was in force, whatever Time says.
	Paused bool `json:"paused,omitempty"`
	// Stray means that it would have been captured, had its profile been accepted.
	Stray bool `json:"-"`
	// Excluded is the excluded folder that the hook touched, if any.
	Excluded string `json:"excluded,omitempty"`
	// Person is whose events these are. It is empty if nothing may be captured,
	// and then nothing tells of the session but Receipt.
	Person    string        `json:"person,omitempty"`
	Level     event.Level   `json:"level,omitempty"` // at which policy had it captured, if not in full
	Agent     string        `json:"agent,omitempty"`
	Fresh     bool          `json:"fresh,omitempty"`
	Ephemeral bool          `json:"ephemeral,omitempty"`
	Events    []event.Event `json:"events,omitempty"`
	Standby   []event.Event `json:"standby,omitempty"`

	// Receipt is the decision without content, to keep on the device: if Events do
	// not record it, or if a rule objected and the person may ask why.
	Receipt  *event.Event `json:"receipt,omitempty"`
	Objected bool         `json:"objected,omitempty"`
	// Messages has what each rule of Receipt said. It may be content, and is never stored.
	Messages []string `json:"-"`
}

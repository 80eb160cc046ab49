package protocol

import "time"

// GrantRequest asks for an exception to the rule behind a denial. Repeating it
// for the same decision and rule gives the same Ticket, for as long as that is open.
type GrantRequest struct {
	Decision string `json:"decision"` // the id that the denial showed
	Rule     string `json:"rule"`
	Host     string `json:"host"`
	Tool     string `json:"tool,omitempty"`
	Reason   string `json:"reason,omitempty"` // the person's own words, at most MaxReason bytes
}

// MaxReason is the longest reason for a grant, in bytes.
const MaxReason = 500

// Ticket answers a GrantRequest.
type Ticket struct {
	ID string `json:"id"`
	// URL is where the person can approve it themselves, if the rule allows that.
	URL string `json:"url,omitempty"`
}

// Grant lifts one rule for one account key. Only that key's device can spend it,
// so the device counts the uses, and reports them in its heartbeat.
type Grant struct {
	ID      string    `json:"id"` // that of its Ticket
	Rule    string    `json:"rule"`
	Uses    int       `json:"uses"` // in all, not what is left
	Expires time.Time `json:"expires"`
}

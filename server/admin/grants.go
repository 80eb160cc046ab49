package admin

import "time"

// GrantState is where a Grant stands.
type GrantState string

// The states of a Grant. It leaves only the first two.
const (
	GrantPending  GrantState = "pending"
	GrantApproved GrantState = "approved"
	GrantSpent    GrantState = "spent"
	GrantExpired  GrantState = "expired"
	GrantDenied   GrantState = "denied"
	GrantRevoked  GrantState = "revoked" // itself, or with the sign-in that asked for it
)

// Grant is a request for an exception to one rule, and what became of it.
type Grant struct {
	ID        string     `json:"id"`
	State     GrantState `json:"state"`
	Rule      string     `json:"rule"`
	Person    string     `json:"person"`
	Team      string     `json:"team"`
	Device    string     `json:"device"`
	Hostname  string     `json:"hostname"`
	Account   string     `json:"account"`
	Decision  string     `json:"decision"`
	Host      string     `json:"host"`
	Tool      string     `json:"tool,omitempty"`
	Reason    string     `json:"reason,omitempty"`
	Requested time.Time  `json:"requested"`
	Decider   string     `json:"decider,omitempty"` // who last approved, denied or revoked it
	Uses      int        `json:"uses"`              // 0 until it is approved
	Used      int        `json:"used"`
	Expires   time.Time  `json:"expires"` // of the request, and once it is approved, of the grant
}

// Approval bounds a Grant.
type Approval struct {
	ID       string `json:"id"`
	Lifetime int64  `json:"lifetime"` // in seconds
	Uses     int    `json:"uses"`
}

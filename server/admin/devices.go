package admin

import (
	"time"

	"halofy-agent/protocol"
)

// NewToken asks for an enrollment token. Zero means no limit.
type NewToken struct {
	Lifetime int64 `json:"lifetime"` // in seconds
	MaxUses  int64 `json:"max_uses"`
}

// Token lets devices enroll.
type Token struct {
	ID      string    `json:"id"`
	Secret  string    `json:"token,omitempty"` // only when it is made
	Uses    int64     `json:"uses"`
	MaxUses int64     `json:"max_uses,omitempty"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	Revoked time.Time `json:"revoked,omitzero"`
}

// Device is an enrolled computer, as it last described itself.
type Device struct {
	ID string `json:"id"`
	protocol.Device
	Health
	Enrolled time.Time `json:"enrolled"`
	Seen     time.Time `json:"last_seen,omitzero"` // absent before the first heartbeat
	Revoked  time.Time `json:"revoked,omitzero"`
}

// Health is what a heartbeat reported.
type Health struct {
	Policy   int64              `json:"policy"`
	Findings []protocol.Finding `json:"findings,omitempty"`
	Accounts []Account          `json:"accounts,omitempty"`
}

// Account is an OS account, with the person whom its key stood for at the time.
type Account struct {
	protocol.Account
	Person string `json:"person,omitempty"`
}

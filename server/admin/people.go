package admin

import (
	"time"

	"halofy-agent/protocol"
)

// Membership asks to put a person in teams. The first is their default.
type Membership struct {
	Email string   `json:"email"`
	Teams []string `json:"teams"`
}

// Person is someone who may sign in.
type Person struct {
	ID          string    `json:"id"`
	Email       string    `json:"email"`
	Role        string    `json:"role"` // the strongest of Rights
	Rights      Rights    `json:"rights,omitempty"`
	Teams       []string  `json:"teams"` // the first is the default
	HasPassword bool      `json:"has_password"`
	Created     time.Time `json:"created"`
	Offboarded  time.Time `json:"offboarded,omitzero"`
}

// Invited is a person with the link that lets them set a password.
type Invited struct {
	Person
	Invitation string    `json:"invitation,omitempty"` // empty if none was needed
	Expires    time.Time `json:"expires,omitzero"`
}

// Team is a path such as acme/eng.
type Team struct {
	Path    string `json:"path"`
	Members int    `json:"members"` // not counting those of the teams below it
}

// NewClaim asks for a one-use sign-in claim.
type NewClaim struct {
	Email    string `json:"email"`
	Lifetime int64  `json:"lifetime"` // in seconds
}

// Claim signs one account in as a person. It is shown only once.
type Claim struct {
	Claim   string    `json:"claim"`
	Email   string    `json:"email"`
	Expires time.Time `json:"expires"`
}

// Key is an account key: one sign-in of a person, in one account of one device.
type Key struct {
	ID       string           `json:"id"`
	Key      protocol.Key     `json:"key"`
	Person   string           `json:"person"`
	Team     string           `json:"team"`
	Device   string           `json:"device"`
	Hostname string           `json:"hostname"`
	Account  string           `json:"account"`
	Consent  protocol.Consent `json:"consent"`
	Created  time.Time        `json:"created"`
	Used     time.Time        `json:"used,omitzero"` // the last upload
	Revoked  time.Time        `json:"revoked,omitzero"`
}

// Revocation asks to revoke either one key, by id or in full, or all of a person's.
type Revocation struct {
	Key    string `json:"key,omitempty"`
	Person string `json:"person,omitempty"`
}

// OwnSignIn names one of the caller's sign-ins, as /me/activity lists it.
type OwnSignIn struct {
	Device  string `json:"device"`
	Account string `json:"account"`
}

// Ended counts what a change of password revoked.
type Ended struct{ Keys, Sessions, Tokens int64 }

// Revoked counts the account keys that were live until this request.
type Revoked struct {
	Keys int64 `json:"keys"`
}

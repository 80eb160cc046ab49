package admin

import "time"

// Me is who the caller is.
type Me struct {
	Name   string   `json:"name"`            // as the audit log has it
	Email  string   `json:"email,omitempty"` // empty for a token
	Teams  []string `json:"teams,omitempty"`
	Rights Rights   `json:"rights"`
}

// Someone names a person.
type Someone struct {
	Email string `json:"email"`
}

// Assignment gives a person a role in a team, in place of the one that they had
// there. The role Member takes that one away.
type Assignment struct {
	Email string `json:"email"`
	Right
}

// Offboarded counts what was live until a person was offboarded.
type Offboarded struct {
	Email    string `json:"email"`
	Keys     int64  `json:"keys"`
	Sessions int64  `json:"sessions"`
	Tokens   int64  `json:"tokens"`
}

// Mapping is what a group at the OpenID provider gives its people: with the role
// Member, a place in the team, and with any other, that role over the team.
type Mapping struct {
	Group string `json:"group"`
	Right
}

// NewAPIToken asks for a token with some of the caller's own rights.
type NewAPIToken struct {
	Name string `json:"name"`
	Right
	Lifetime int64 `json:"lifetime"` // in seconds
}

// APIToken lets a program use the admin API.
type APIToken struct {
	ID     string `json:"id"`
	Secret string `json:"token,omitempty"` // only when it is made
	Name   string `json:"name"`
	Right
	Maker   string    `json:"maker,omitempty"` // empty if admin.token made it
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
	Used    time.Time `json:"used,omitzero"` // to the hour
	Revoked time.Time `json:"revoked,omitzero"`
}

package identity

import (
	"runtime"
	"time"
)

// User is an OS account.
type User struct {
	ID   string `json:"id"` // a uid, or a SID on Windows
	Name string `json:"name"`
	Home string `json:"home"`
	// Born is when the account was made, where the OS lets that be told.
	Born time.Time `json:"-"`
}

// Replaces reports whether u is not the account that has had its id, under a name,
// since a time. An account that could not be looked up replaces none, and Windows
// never reuses an id.
func (u User) Replaces(name string, since time.Time) bool {
	renamed := runtime.GOOS != "windows" && u.Name != "" && name != u.ID && name != u.Name
	return renamed || u.Born.After(since)
}

// Peer is who the OS says is at the other end of a connection.
type Peer struct {
	ID    string
	Admin bool // root, or an elevated administrator
}

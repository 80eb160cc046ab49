package identity

import (
	"runtime"
	"slices"
	"time"
)

// User is an OS account.
type User struct {
	ID   string `json:"id"` // a uid, or a SID on Windows
	Name string `json:"name"`
	Home string `json:"home"`
	// Born is when the account was made, where the OS lets that be told.
	Born time.Time `json:"-"`
	// Dates are those on the files by which Born is told. One that was there while the account was known
	// shows no new account, even if a clock that was fast has put it after the account was first seen.
	Dates []time.Time `json:"dates,omitempty"`
	// Handle tells one home folder from the next of its name, where Born is not known.
	Handle string `json:"handle,omitempty"`
}

// NotBefore returns u as born no earlier than t. A time that is yet to come says nothing.
func (u User) NotBefore(t time.Time) User {
	u.Dates = append(slices.Clip(u.Dates), t)
	if t.After(u.Born) && !t.After(time.Now()) {
		u.Born = t
	}
	return u
}

// Replaces reports whether u is not the account that has had its id since a time. An
// account that could not be looked up replaces none, and Windows never reuses an id.
func (u User) Replaces(known User, since time.Time) bool {
	renamed := runtime.GOOS != "windows" && u.Name != "" && known.Name != u.ID && known.Name != u.Name
	rehoused := u.Handle != "" && known.Handle != "" && u.Handle != known.Handle && u.Home == known.Home
	return renamed || rehoused || u.Born.After(since) && !known.knows(u.Born)
}

func (u User) knows(date time.Time) bool { return slices.ContainsFunc(u.Dates, date.Equal) }

// Learn returns u with the dates of a later look at the same account, and whether any is new.
func (u User) Learn(later User) (_ User, news bool) {
	const maxDates = 16
	fresh := slices.DeleteFunc(slices.Clone(later.Dates), u.knows)
	u.Dates = slices.Concat(u.Dates, fresh)
	u.Dates = u.Dates[max(0, len(u.Dates)-maxDates):]
	return u, len(fresh) > 0
}

// Peer is who the OS says is at the other end of a connection.
type Peer struct {
	ID    string
	Admin bool // root, or an elevated administrator
}

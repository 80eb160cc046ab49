package account

import (
	"cmp"
	"slices"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/protocol"
)

// record is account.json.
type record struct {
	User      identity.User `json:"user"`
	FirstSeen time.Time     `json:"first_seen"`

	// Pending is the key of a sign-in that has not succeeded yet.
	Pending identity.Secret `json:"pending,omitempty"`
	// Members has the person who is signed in, and any who were and still have events to send.
	Members []*member `json:"members,omitempty"`
	// Retired are keys that the server is yet to revoke.
	Retired []identity.Secret `json:"retired,omitempty"`
	// Revoked means that the server ended the last sign-in.
	Revoked bool `json:"revoked,omitempty"`
	// NextSeq carries the account's sequence from one person's queue to the next.
	NextSeq uint64 `json:"next_seq,omitempty"`

	Installations []adapters.Installation    `json:"installations,omitempty"`
	Activity      map[string]health.Activity `json:"activity,omitempty"`
}

// member is one person's place in an account. Each has a queue of their own, so
// events keep their person whoever signs in next.
type member struct {
	Person   protocol.Person `json:"person"`
	SignedIn bool            `json:"signed_in,omitempty"`
	Seed     identity.Secret `json:"seed,omitempty"` // nil once the server has revoked it
	Queue    string          `json:"queue"`          // the name of its folder
	QueueKey identity.Secret `json:"queue_key"`
	Consent  consent.History `json:"consent"`
}

// belongsTo is false if the id has passed to an account of another name, or if
// a key is damaged. An account that cannot be looked up has no name, and passes.
func (r *record) belongsTo(user identity.User) bool {
	damaged := func(s identity.Secret) bool { return s != nil && !s.Valid() }
	if damaged(r.Pending) || slices.ContainsFunc(r.Retired, damaged) ||
		slices.ContainsFunc(r.Members, func(m *member) bool { return m == nil || damaged(m.Seed) || !m.QueueKey.Valid() }) {
		return false
	}
	return user.Name == "" || r.User.Name == r.User.ID || user.Name == r.User.Name
}

func (r *record) welcome(user identity.User) {
	r.User = identity.User{
		ID: user.ID, Name: cmp.Or(user.Name, r.User.Name, user.ID), Home: cmp.Or(user.Home, r.User.Home),
	}
	if r.FirstSeen.IsZero() {
		r.FirstSeen = time.Now()
	}
}

// signedIn returns the member who is signed in, or nil.
func (r *record) signedIn() *member {
	return r.member(func(m *member) bool { return m.SignedIn })
}

func (r *record) member(match func(*member) bool) *member {
	if i := slices.IndexFunc(r.Members, match); i >= 0 {
		return r.Members[i]
	}
	return nil
}

func (r *record) subject() gate.Subject {
	s := gate.Subject{Account: r.User.Name, Home: r.User.Home, FirstSeen: r.FirstSeen, Versions: map[string]string{}}
	if m := r.signedIn(); m != nil {
		s.Person, s.Consent = m.Person, m.Consent
	}
	for _, in := range r.Installations {
		s.Versions[in.Host] = in.Version
	}
	return s
}

// signOut ends capture and keeps the consent, under which the queue may still be sent.
func (m *member) signOut() {
	choice := m.Consent.Now().Choice
	choice.Paused = true
	m.SignedIn, m.Consent = false, m.Consent.With(choice, time.Now())
}

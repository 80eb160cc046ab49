// Package control is the calls between the service and an account's commands
// and companion. This file lists them all.
//
// No call names an account. The service takes that from the connection, so an
// account can only ever speak for itself.
package control

import (
	"halofy-agent/agent/adapters"
	"halofy-agent/agent/capture"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/health"
	"halofy-agent/collectors/transcript"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Calls to the service.
const (
	// Report returns the facts about the device and this account, or every
	// account for an administrator. With true it tries the server first.
	Report Method[bool, health.Facts] = "report"
	// Disclose returns what a server's consent screen says.
	Disclose Method[SignIn, Disclosure] = "disclose"
	// Redeem signs in with a claim.
	Redeem Method[SignIn, protocol.Binding] = "redeem"
	// Authorize starts a sign-in through the browser, and Await waits for its end.
	Authorize Method[SignIn, protocol.Authorization] = "authorize"
	Await     Method[None, protocol.Binding]         = "await"
	// Choose narrows, pauses or resumes consent. It can never widen it.
	Choose Method[Change, consent.Choice] = "choose"
	// Logout signs out, and returns how many events are yet to be sent.
	Logout Method[None, int] = "logout"
	// Sync fetches policy, reads transcripts and empties the queue.
	Sync Method[None, None] = "sync"
	// Surveyed tells which hosts the account has.
	Surveyed Method[[]adapters.Installation, None] = "surveyed"
	// HandOver delivers one file of the spool.
	HandOver Method[[]byte, None] = "hand-over"
	// Stop ends the service. The machine-wide one takes it only from an administrator.
	Stop Method[None, None] = "stop"
)

// Calls to a companion.
const (
	// Read returns what is new in a transcript.
	Read Method[capture.Reading, transcript.Batch] = "read"
	// Identify returns the version of the host that a process belongs to, or "".
	Identify Method[Process, string] = "identify"
)

// None is the argument or result of a call that has none.
type None struct{}

// SignIn is a request to sign in.
type SignIn struct {
	Server  string           `json:"server,omitempty"`
	Claim   string           `json:"claim,omitempty"`
	Team    string           `json:"team,omitempty"`
	Consent protocol.Consent `json:"consent"`
}

// Disclosure is a consent screen, and the server that it is from.
type Disclosure struct {
	protocol.Disclosure
	Server string `json:"server"`
}

// Change is a change to an account's consent. What is nil or empty stays as it is.
type Change struct {
	Categories *[]event.Category `json:"categories,omitempty"`
	Paused     *bool             `json:"paused,omitempty"`
	On         []string          `json:"on,omitempty"` // hosts that were installed again
	Off        []string          `json:"off,omitempty"`
}

// Process is a process that ran a host's hook.
type Process struct {
	Host string `json:"host"`
	PID  int    `json:"pid"`
}

package policy

import (
	"time"

	"halofy-agent/protocol/event"
)

// The moments at which gates apply.
const (
	atStart  = "start"
	atPrompt = "prompt"
	atTool   = "tool"
)

// Question is what Go knows when a hook fires. The Engine turns it into the
// input document that Rego sees.
type Question struct {
	Standing
	// Moment is "start", "prompt" or "tool" where gates apply, and empty where
	// the only question is what may be captured.
	Moment string
	// Call is the tool call at the moment "tool". At the empty moment it may be
	// the call whose record or result is about to be captured.
	Call *event.Call
}

// Standing is who is working, where and with what. It rarely changes within a
// session, and is comparable so that decisions about it can be reused.
type Standing struct {
	Person  Person
	Device  Device
	Account Account
	Host    Host
	Project string // the working folder
}

// Person is who signed in. It is zero before sign-in.
type Person struct {
	Email string
	Team  string
	Role  string
}

// Device is the computer.
type Device struct {
	Hostname string
	OS       string
	Managed  bool
}

// Account is the OS account and the state of its consent.
type Account struct {
	Name      string
	Home      string
	FirstSeen time.Time // when the service first heard from it
	Consented bool      // to anything at all, for this host
	Paused    bool
}

// Host is the coding agent that is running.
type Host struct {
	Name       string
	Version    string // empty when it could not be determined
	Mode       string
	Permission string
	Model      string
}

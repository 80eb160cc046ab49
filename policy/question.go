package policy

import (
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// The moments at which gates apply.
const (
	atStart  = "start"
	atPrompt = "prompt"
	atTool   = "tool"
	atResult = "result"
)

// Question is what Go knows when a hook fires. The Engine turns it into the
// input document that Rego sees.
type Question struct {
	Standing
	// Moment is "start", "prompt" or "tool" where gates apply, "result" after a
	// tool, where only the budget gate does, and empty where the only question is
	// what may be captured.
	Moment string
	// Call is the tool call at the moment "tool". At "result" and the empty moment
	// it may be the call whose record or result is about to be captured.
	Call *event.Call
	// Found has each kind of finding in the prompt, call or result that is about to go on.
	Found []Found
	// Budget is nil when no limit applies.
	Budget *Budget
	// Skills are the managed skills that the prompt or the call is about.
	Skills []Skill
	// Grants has the id of each grant that may be spent, by the id of its rule.
	Grants map[string]string
	// CannotAsk means that the host will turn an ask into a denial, so that no
	// grant is spent while one remains.
	CannotAsk bool
}

// Budget is what is known of the limits that apply to the person.
type Budget struct {
	Limits []protocol.Balance
	// Known means that Spent is from a check in this period, plus later usage.
	// Otherwise only each Limit is known.
	Known bool
	// Failed means that the latest check failed or could not be made, and Failing
	// is for how long that has been so.
	Failing time.Duration
	Failed  bool
	Metered bool   // this work's tokens reach the server
	Billing string // as in event.Tokens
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

// name is what a rollout knows someone by.
func (s Standing) name() string {
	if s.Person.Email != "" {
		return s.Person.Email
	}
	return s.Device.ID + "/" + s.Account.Name
}

// Person is who signed in. It is zero before sign-in, and after signing out only Team stays.
type Person struct {
	Email string
	Team  string
	Role  string
}

// Device is the computer.
type Device struct {
	ID       string
	Hostname string
	OS       string
	Managed  bool
	State    string // the service's folder
	Programs string // the folder of halofy-agent and halofy-hook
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
	Profile    string // the folder of its settings
	// Breach is why not all of its model requests go through the gateway, as a clause, or "" if they do.
	Breach string
	// Stranded means that the session is pinned to a gateway that is not listening.
	Stranded bool
}

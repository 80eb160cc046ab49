package control

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/agent/clock"
	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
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
	// Until is when a pause is to end by itself.
	Until time.Time `json:"until,omitzero"`
	// Timer has been measuring a pause that was made during an outage.
	Timer clock.Timer `json:"timer,omitzero"`
	// On has the hosts that have just been installed, each with the paths of its profile.
	On  map[string][]string `json:"on,omitempty"`
	Off []string            `json:"off,omitempty"`
	// Since dates a pause that was made while the service was down.
	Since time.Time `json:"since,omitzero"`
}

// Process is a process that ran a host's hook.
type Process struct {
	Host string    `json:"host"`
	PID  int       `json:"pid"`
	Env  hosts.Env `json:"env"`
}

// Interruption is a turn to end, and the parent of the hook that fired in it.
type Interruption struct {
	Host string     `json:"host"`
	PID  int        `json:"pid"`
	Turn hosts.Turn `json:"turn"`
}

// Batch is a transcript.Batch from a companion, which is not taken on trust.
type Batch transcript.Batch

// UnmarshalJSON counts first, since an empty record takes a hundred times more memory than it took to send.
func (b *Batch) UnmarshalJSON(data []byte) error {
	if gjson.GetBytes(data, "records.#").Int() > 10_000 {
		return errors.New("the companion sent over 10,000 records at once")
	}
	return json.Unmarshal(data, (*transcript.Batch)(b))
}

// Explanation is a decision, and what is known of each of its rules.
type Explanation struct {
	Decision event.Event `json:"decision"`
	// Rules goes with Decision.Receipt.Rules. One that the policy no longer has is zero but for its Message.
	Rules []policy.RuleInfo `json:"rules"`
	// Revision is that of the policy that Rules is from.
	Revision int64 `json:"revision"`
}

// Plea asks for grants.
type Plea struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason,omitempty"`
}

// Ticket is a request for one rule's grant.
type Ticket struct {
	Rule string `json:"rule"`
	protocol.Ticket
}

// Invite is whether to invite a person to sign in.
type Invite string

// The answers to Invitation.
const (
	InviteNow   Invite = "now"
	InviteNot   Invite = "no"
	InviteEarly Invite = "early" // yes, but the device has no server yet
)

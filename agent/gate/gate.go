// Package gate takes one hook from payload to answer: it decodes, lets policy
// decide, and turns what consent allows into redacted events.
//
// It does no I/O and keeps no state, so that the service and the outage fallback
// run the very same code. They differ only in where the Subject comes from and
// where the Capture goes. Start at Decode, then Gate.Pass.
package gate

import (
	"context"
	"time"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Gate holds what is the same for every account.
type Gate struct {
	Policy *policy.Engine
	// Offline marks the receipts of a gate that decides from the snapshot.
	Offline bool

	detector *detect.Detector
	device   policy.Device
}

// New returns the gate of a device.
func New(engine *policy.Engine, detector *detect.Detector, device protocol.Device) *Gate {
	return &Gate{
		Policy: engine, detector: detector,
		device: policy.Device{Hostname: device.Hostname, OS: device.OS, Managed: device.Managed},
	}
}

// Subject is the account that a hook runs in.
type Subject struct {
	Account   string          `json:"account"`
	Home      string          `json:"home"`
	FirstSeen time.Time       `json:"first_seen"`
	Person    protocol.Person `json:"person,omitzero"`
	Consent   consent.History `json:"consent,omitempty"`
	// Versions has each host's installed version, for hooks that do not tell theirs.
	Versions map[string]string `json:"versions,omitempty"`
}

// Origin is the session that events come from.
type Origin struct {
	Host       string `json:"host"`
	Session    string `json:"session"`
	Profile    string `json:"profile"`
	Project    string `json:"project,omitempty"`
	Version    string `json:"version,omitempty"`
	Mode       string `json:"mode,omitempty"`
	Model      string `json:"model,omitempty"`
	Permission string `json:"permission,omitempty"`
}

// Capture is what one hook leaves behind.
type Capture struct {
	Origin
	Time   time.Time    `json:"time"`
	Moment hosts.Moment `json:"moment"`
	// Person is whose events these are. It is empty if nothing may be captured,
	// and then nothing tells of the session but Receipt.
	Person    string        `json:"person,omitempty"`
	Agent     string        `json:"agent,omitempty"`
	Fresh     bool          `json:"fresh,omitempty"`
	Ephemeral bool          `json:"ephemeral,omitempty"`
	Events    []event.Event `json:"events,omitempty"`
	Standby   []event.Event `json:"standby,omitempty"`
	// Receipt is a decision that Events do not record. It stays on the device.
	Receipt *event.Event `json:"receipt,omitempty"`
	Echo    Echo         `json:"echo"`
}

// Pass decides a hook, and returns the answer for its host and what to keep.
func (g *Gate) Pass(ctx context.Context, s *Subject, h *Hook) (ipc.Reply, *Capture) {
	if h.Version == "" {
		h.Version = s.Versions[h.spec.Name]
	}
	origin := h.origin()
	question := policy.Question{Standing: g.standing(s, origin), Call: h.Call}
	if h.Gated() {
		question.Moment = string(h.Moment)
	}
	decision := g.Policy.Decide(ctx, question)
	records, receipt := g.receipts(h, decision)

	c := &Capture{Origin: Origin{Host: origin.Host}, Time: h.time, Moment: h.Moment, Echo: h.echo}
	if s.Consent.Now().Captures(c.Host) {
		c.Origin = origin
		c.Person, c.Agent, c.Fresh, c.Ephemeral = s.Person.ID, h.Agent, h.Fresh, h.Ephemeral
		in := intake{gate: g, subject: s, origin: c.Origin, withheld: decision.Withhold, began: h.Began}
		c.Events, c.Standby = in.live(ctx, h, records)
	}
	if receipt != nil && !hasReceipt(c.Events) {
		c.Receipt = receipt
	}

	// The message goes to the host unredacted: it can only quote what the host just sent.
	out := h.host.Answer(h.Hook, hosts.Verdict{Outcome: decision.Outcome, Message: decision.Message()})
	return ipc.Reply{Stdout: out.Stdout, Stderr: out.Stderr, Exit: out.Exit}, c
}

// Admit turns records read from a transcript into the events that may be kept.
func (g *Gate) Admit(ctx context.Context, s *Subject, from Origin, records []hosts.Record) []event.Event {
	decision := g.Policy.Decide(ctx, policy.Question{Standing: g.standing(s, from)})
	in := intake{gate: g, subject: s, origin: from, withheld: decision.Withhold}
	return in.past(ctx, records)
}

func (g *Gate) standing(s *Subject, from Origin) policy.Standing {
	now := s.Consent.Now()
	return policy.Standing{
		Person: policy.Person{Email: s.Person.Email, Team: s.Person.Team, Role: s.Person.Role},
		Device: g.device,
		Account: policy.Account{
			Name: s.Account, Home: s.Home, FirstSeen: s.FirstSeen,
			Consented: consent.Choice{Consent: now.Consent}.Captures(from.Host),
			Paused:    now.Suspended(from.Host),
		},
		Host: policy.Host{
			Name: from.Host, Version: from.Version, Mode: from.Mode, Permission: from.Permission, Model: from.Model,
		},
		Project: from.Project,
	}
}

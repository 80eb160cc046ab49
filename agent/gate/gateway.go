package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"halofy-agent/agent/budget"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// Bound fills in Breach and Stranded, given the gateway that is listening, if one is.
func (h *Hook) Bound(gateway hosts.Gateway) {
	host, pinnable := h.host.(hosts.Pinnable)
	address := gateway.Address
	switch h.Stranded = h.Pin.Address != "" && (h.Pin.Address != address || h.Pin.Proxied); {
	case !pinnable:
		h.Breach = "the requests of " + h.spec.Title + " cannot be sent through the gateway"
	case address == "":
		h.Breach = "the gateway is not running"
	case h.Pin.Address != address && !gateway.Reserved && host.Pinning(hosts.Target{}, hosts.Env{}).Trusting:
		h.Breach = h.spec.Title + " " + hosts.PortOpen
	case h.Pin.Address != address:
		h.Breach = "this session of " + h.spec.Title + " is not pinned to the gateway: it began before that, " +
			"or with a provider of its own"
	case h.Pin.Proxied:
		h.Breach = "this session would send its requests to a proxy instead; add 127.0.0.1 to NO_PROXY"
	default:
		h.Breach = ""
	}
}

// Request is a model request that has been screened at the gateway.
type Request struct {
	Origin
	Turn, Agent string
	Found       []event.Found
	Budget      budget.Position
}

// Relay decides whether a request may leave. It returns the reason if not, and what
// to keep, which is nil if there is nothing to tell.
func (g *Gate) Relay(ctx context.Context, s *Subject, p *Privacy, r Request) (refusal string, c *Capture) {
	d := policy.Decision{Outcome: event.Allow}
	for _, f := range r.Found {
		t := p.treat(ctx, policy.Found{Kind: f.Kind, Class: detect.Class(f.Class), Place: f.Place})
		if d.Findings = append(d.Findings, t.Findings...); t.Action == event.Block {
			d.Outcome = event.Deny
		}
	}
	if facts := r.Budget.Facts(time.Now()); facts != nil {
		facts.Billing, facts.Metered = s.Billing(r.Origin, ""), true // its prompt's hook has seen to that
		question := policy.Question{Standing: p.standing, Moment: "result", Budget: facts}
		for _, f := range g.Policy.Decide(ctx, question).Findings {
			if f.Gate == "budget" && f.Stops() {
				d.Outcome, d.Findings = event.Deny, append(d.Findings, f)
			}
		}
	}
	if len(r.Found)+len(d.Findings) == 0 {
		return "", nil
	}

	receipt := &event.Receipt{Outcome: d.Outcome, Revision: g.Policy.Revision()}
	receipt.Found = r.Found[:min(len(r.Found), event.MaxRules)]
	var messages []string
	for _, f := range d.Findings {
		if !slices.Contains(receipt.Rules, f.Rule) && len(receipt.Rules) < event.MaxRules {
			receipt.Rules, messages = append(receipt.Rules, f.Rule), append(messages, f.Message)
		}
	}
	record := hosts.Record{Native: rand.Text()}
	record.Event = event.Event{Type: event.Decision, Cause: hosts.Relayed, Receipt: receipt}
	c = g.Relayed(ctx, s, r, record)
	record.Event.Time = c.Time
	bare := (&intake{subject: s, origin: r.Origin}).identify(record.Event, record.Native)
	c.Receipt, c.Messages, c.Objected = &bare, messages, true
	if d.Outcome == event.Allow {
		return "", c
	}
	return d.Message() + " (Halofy decision " + bare.ID[:ShortID] + ".)", c
}

// Relayed returns what may be kept of a record that the gateway has made of a request.
func (g *Gate) Relayed(ctx context.Context, s *Subject, r Request, record hosts.Record) *Capture {
	// With no session of its own, it starts no search for a transcript.
	c := &Capture{Origin: Origin{Host: r.Host}, Time: time.Now()}
	e := &record.Event
	e.Time, e.Turn, e.Agent, e.Model = c.Time, r.Turn, r.Agent, cmp.Or(e.Model, r.Model)
	if _, accepted := s.Accepted(r.Origin); accepted && s.Consent.Now().Captures(r.Host) {
		c.Person, c.Events = s.Person.ID, g.Admit(ctx, s, r.Origin, []hosts.Record{record}, nil)
	}
	return c
}

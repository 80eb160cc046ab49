package content

import (
	"cmp"
	"time"

	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
)

// Receipt is a host's receipt, with the words that stay on the device.
type Receipt struct {
	protocol.Delivery
	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// Circumstances is what else the service knows when it writes receipts.
type Circumstances struct {
	Order Order
	Now   time.Time
	// FetchError is why the last fetch failed, if it did.
	FetchError string
	// Running has, for each host that may be in a conversation, when that began.
	Running map[string]time.Time
}

func stateOf(reason string) protocol.DeliveryState {
	switch reason {
	case "":
		return protocol.Synced
	case protocol.ReasonNoInstructions, protocol.ReasonNoSkills:
		return protocol.Unsupported
	case protocol.ReasonConflict, protocol.ReasonTooLarge, protocol.ReasonWrite:
		return protocol.NeedsAttention
	}
	return protocol.DeliveryPending
}

// Receipts returns one for each host that takes delivery, and for any other in which something of ours is stuck.
func (s *State) Receipts(c Circumstances) (receipts []Receipt) {
	behind := s.Report.Order != c.Order.ID()
	for _, host := range all.Names() {
		outcome, reported := s.Report.Hosts[host]
		takes := c.Order.Profiles[host] != nil
		switch {
		case !reported && (!takes || !behind), !takes && outcome.Reason == "":
			continue // a host that the companion has passed over is not connected
		case !takes:
		case s.Offered != s.Held.Version && c.FetchError != "":
			outcome = Outcome{Reason: protocol.ReasonFetch, Cause: c.FetchError + "."}
		case s.Offered != s.Held.Version:
			outcome = Outcome{Reason: protocol.ReasonUnreported}
		case behind:
			outcome = Outcome{Reason: protocol.ReasonNoCompanion}
		case expired(s.Expires(), c.Now) && stateOf(outcome.Reason) != protocol.NeedsAttention:
			outcome = Outcome{Reason: protocol.ReasonExpired}
		}
		r := Receipt{
			Delivery: protocol.Delivery{Host: host, State: stateOf(outcome.Reason), Version: s.Offered, Reason: outcome.Reason},
			Remedy:   outcome.Remedy,
		}
		r.Cause = cmp.Or(outcome.Cause, r.Why())
		if began, running := c.Running[host]; r.State == protocol.Synced && running && began.Before(s.Changed[host]) {
			r.State = protocol.RestartRequired
		}
		receipts = append(receipts, r)
	}
	return receipts
}

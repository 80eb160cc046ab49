// Package budget is what a device knows of the limits on an account's spending.
//
// The server counts, and Rego decides. In between, a Meter carries unsent usage
// to the server with each check, and keeps the answer. From one check to the next
// it adds new usage at the server's rates, so that a tool call waits for the
// network only when it could be the one that crosses a limit.
package budget

import (
	"slices"
	"time"

	"halofy-agent/policy"
	"halofy-agent/protocol"
)

// Position is the limits that are known, and how they stood. It is stored, and is
// in the snapshot, so that neither a restart nor an outage lifts a limit.
type Position struct {
	// Limits has a zero Resets for each limit that has not been checked yet.
	Limits []protocol.Balance `json:"limits,omitempty"`
	// Heard is when the server last spoke of them.
	Heard time.Time `json:"heard,omitzero"`
	// Failing is since when checks have failed, or zero.
	Failing time.Time `json:"failing,omitzero"`
}

// Facts returns what policy is told of p, or nil if no limit applies.
func (p Position) Facts(now time.Time) *policy.Budget {
	if len(p.Limits) == 0 {
		return nil
	}
	facts := &policy.Budget{Limits: slices.Clone(p.Limits), Failed: !p.Failing.IsZero()}
	if facts.Failed {
		facts.Failing = now.Sub(p.Failing).Abs()
	}
	for i, b := range facts.Limits {
		if b.Resets.After(now) {
			facts.Known = true
		} else {
			facts.Limits[i] = protocol.Balance{Limit: b.Limit}
		}
	}
	return facts
}

// Offline returns p as it stands while the service is down. No check can be made,
// and since it is not known when that began, grace runs from the last one.
func (p Position) Offline() Position {
	if p.Failing.IsZero() {
		p.Failing = p.Heard
	}
	return p
}

// Reached reports whether any limit that is enforced has been spent.
func (p Position) Reached() bool {
	return slices.ContainsFunc(p.Limits, func(b protocol.Balance) bool {
		return !b.WarnOnly && (b.Micros != nil && b.Spent.Micros >= *b.Micros || b.Tokens != nil && b.Spent.Tokens >= *b.Tokens)
	})
}

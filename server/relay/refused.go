package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// sendEvents sends events in order, in smaller parts if the collector objects to them, and gives up on one that it
// will never take. Anything else that fails is an error, so that what is not yet done is sent again later.
func (r *Relay) sendEvents(ctx context.Context, to store.Target, events []admin.Record, p *store.Progress) error {
	rejected, err := r.postEvents(ctx, to, events)
	if half := len(events) / 2; blamesData(err) && half > 0 {
		if err := r.sendEvents(ctx, to, events[:half], p); err != nil {
			return err
		}
		return r.sendEvents(ctx, to, events[half:], p)
	}
	if blamesData(err) {
		var forGood bool
		rejected, forGood, err = r.insist(ctx, to, events)
		if e := events[0]; forGood && e.Content != nil { // the rest of a long prompt's event may still go
			e.Content, e.ContentWithheld = nil, true
			return r.sendEvents(ctx, to, []admin.Record{e}, p)
		} else if forGood {
			p.Refused = append(p.Refused, e.ID)
		}
	}
	if err == nil {
		p.Done, p.Rejected = p.Done+len(events), p.Rejected+rejected
	}
	return err
}

// blamesData reports whether an answer says that the fault is in what was sent. Some say "too large" with 400.
func blamesData(err error) bool {
	refused, _ := errors.AsType[refusal](err)
	return slices.Contains(
		[]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, refused.status)
}

// insist finds out whether a refusal is of this event. A wrong credential or address, or a fault that will pass,
// can get the same answer. So the collector must take a probe before and after refusing the event twice more:
// twice, since a balancer may take turns between a sound collector and a broken one.
func (r *Relay) insist(ctx context.Context, to store.Target, one []admin.Record,
) (rejected int64, forGood bool, err error) {
	if err := r.probe(ctx, to); err != nil {
		return 0, false, err
	}
	for range 2 {
		if rejected, err = r.postEvents(ctx, to, one); !blamesData(err) {
			return rejected, false, err
		}
	}
	err = r.probe(ctx, to)
	return 0, err == nil, err
}

// probe sends a record of nobody's. An empty request would not do: a collector answers that without passing it on.
func (r *Relay) probe(ctx context.Context, to store.Target) error {
	now := r.store.Now()
	record := admin.Record{Received: now}
	record.ID, record.Type, record.Time = rand.Text(), "probe", now
	rejected, err := r.postEvents(ctx, to, []admin.Record{record})
	if rejected > 0 {
		return errors.New("it drops even a record that holds nothing; see its log")
	}
	return err
}

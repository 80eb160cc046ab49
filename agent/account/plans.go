package account

import (
	"context"
	"fmt"
	"slices"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// reprobe is the least time between two probes of a host's subscription.
const reprobe = 15 * time.Minute

// keepPlan is how long a finding stands while probes fail.
const keepPlan = 24 * time.Hour

// enrolledProfiles returns each host's current profile, at a sign-in. No other is
// ever probed: it may be the person's private one.
func enrolledProfiles(found []adapters.Installation) map[string]gate.Plan {
	plans := map[string]gate.Plan{}
	for _, in := range slices.Backward(found) {
		plans[in.Host] = gate.Plan{Profile: in.Profile, Subscription: protocol.Subscription{Kind: protocol.Unavailable}}
	}
	return plans
}

func (m *member) sharesPlan(host string) bool {
	now := m.Consent.Now()
	return now.Covers(host, event.Subscription) && !now.Suspended(host)
}

// Unprobed returns the installations to probe now, and counts them as probed.
func (a *Account) Unprobed(ctx context.Context, _ control.None) (due []adapters.Installation, _ error) {
	off := func(part string) bool { return a.link.Gate().Off(&a.standing.Load().subject, part) }
	withheld := func(host string) bool {
		return a.link.Gate().Withholds(ctx, &a.standing.Load().subject, gate.Origin{Host: host}, event.Subscription)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	m := a.record.signedIn()
	if m == nil || off("collector:subscriptions") {
		return nil, nil
	}
	for _, in := range a.record.Installations {
		plan, enrolled := m.Plans[in.Host]
		if enrolled && in.Program != "" && m.sharesPlan(in.Host) && !off("adapter:"+in.Host) &&
			time.Since(plan.Time).Abs() >= reprobe && !withheld(in.Host) {
			in.Profile, plan.Time = plan.Profile, time.Now()
			m.Plans[in.Host], due = plan, append(due, in)
		}
	}
	return due, nil
}

// Probed stores what the probes found, for sending.
func (a *Account) Probed(_ context.Context, found []protocol.Subscription) (control.None, error) {
	defer a.toSend.raise()
	a.mu.Lock()
	defer a.mu.Unlock()
	m := a.record.signedIn()
	if m == nil {
		return control.None{}, nil
	}
	for _, s := range found {
		plan, enrolled := m.Plans[s.Host]
		if enrolled && m.sharesPlan(s.Host) && max(len(s.Provider), len(s.Kind), len(s.Plan)) <= event.MaxLabel {
			if s.Kind == protocol.Unavailable && time.Since(plan.Known) < keepPlan {
				continue // a laptop that is offline still has its subscription
			}
			if s.Time = time.Now(); s.Kind != protocol.Unavailable {
				plan.Known = s.Time
			}
			plan.Subscription = s
			m.Plans[s.Host], m.PlansUnsent = plan, true
		}
	}
	return control.None{}, a.publish()
}

func (a *Account) sendPlans(ctx context.Context) error {
	var found []protocol.Subscription
	a.mu.Lock()
	m := a.record.signedIn()
	if m != nil && m.PlansUnsent {
		m.PlansUnsent = false
		for _, plan := range m.Plans {
			if m.Consent.Now().Covers(plan.Host, event.Subscription) {
				found = append(found, plan.Subscription)
			}
		}
	}
	a.mu.Unlock()
	if len(found) == 0 {
		return nil
	}

	client, key, err := a.signer()
	if err == nil {
		err = client.Subscriptions(ctx, key.Signer(), found)
	}
	if err == nil || uplink.Is(err, protocol.InvalidRequest) { // that would be refused again
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	m.PlansUnsent = m.SignedIn
	return fmt.Errorf("reporting subscriptions: %w", err)
}

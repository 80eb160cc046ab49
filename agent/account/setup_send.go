package account

import (
	"context"
	"fmt"
	"slices"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/uplink"
	"halofy-agent/collectors/setup"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// noteSetupRequest takes the request that a heartbeat's answer has for a key.
func (a *Account) noteSetupRequest(r *record, status protocol.KeyStatus) {
	if m := r.holder(status.Key); m != nil {
		if m.Setup.Request = status.Setup; status.Setup != nil {
			a.toSend.raise()
		}
	}
}

// sendSetup tells the server which scopes a member offers, and answers its request for them.
func (a *Account) sendSetup(ctx context.Context, client *uplink.Client, m *member) error {
	a.mu.Lock()
	was := *m
	a.mu.Unlock()
	if was.Seed == nil {
		return nil
	}
	if was.Setup.Told != was.Setup.Changes {
		if err := client.OfferSetup(ctx, was.Seed.Signer(), was.Setup.offer()); err != nil {
			return fmt.Errorf("telling what setup is shared: %w", err)
		}
		if err := a.update(func(*record) error { m.Setup.Told = was.Setup.Changes; return nil }); err != nil {
			return err
		}
	}

	// A request waits out a pause, and waits for a companion.
	request, companion, now := was.Setup.Request, a.companions.newest(), a.standing.Load()
	if request == nil || request.ID == was.Setup.Answered || companion == nil || !was.SignedIn {
		return nil
	}
	scopes := slices.DeleteFunc(slices.Clone(was.Setup.Scopes), func(s setup.Scope) bool {
		return !s.Is(request.Scope) || was.Consent.Now().Suspended(s.Host)
	})
	if len(scopes) == 0 {
		return nil
	}
	found, err := a.collectSetup(ctx, now, companion, scopes)
	if err != nil {
		return fmt.Errorf("reading the shared setup: %w", err)
	}
	report, receipt := a.redactSetup(ctx, now, found)
	report.Request = request.ID
	if err = report.Validate(was.Setup.offer().Scopes); err == nil {
		err = client.ReportSetup(ctx, was.Seed.Signer(), report)
	}
	if err != nil && !uplink.Is(err, protocol.InvalidGrant) { // which says that the request has ended
		return fmt.Errorf("sending the shared setup: %w", err)
	}
	return a.update(func(*record) error {
		if m.Setup.Answered = request.ID; err == nil && m.Setup.Changes == was.Setup.Changes {
			m.Setup.Last = &receipt
		}
		return nil
	})
}

// collectSetup has the companion read those of some scopes that policy does not withhold.
func (a *Account) collectSetup(
	ctx context.Context, now *standing, companion *control.Companion, scopes []setup.Scope,
) (protocol.SetupReport, error) {
	order := setup.Order{Home: now.subject.Home}
	for _, folder := range now.subject.Excluded.Now() {
		if order.Private = append(order.Private, folder.Path); folder.Real != "" {
			order.Private = append(order.Private, folder.Real)
		}
	}
	var withheld []protocol.SetupGap
	for _, s := range scopes {
		from := gate.Origin{Host: s.Host, Project: s.Project, Profile: s.Profile}
		if a.link.Gate().Withholds(ctx, &now.subject, from, event.Setup) {
			withheld = append(withheld, protocol.SetupGap{Scope: s.ID, Reason: "withheld_by_policy"})
		} else {
			order.Scopes = append(order.Scopes, s)
		}
	}
	found, err := control.CollectSetup.Call(ctx, companion, order)
	found.Gaps = append(withheld, found.Gaps...)
	return found, err
}

// redactSetup takes out everything that is detected, whatever policy says of conversations. It applies the limits
// again: a placeholder can be longer than a secret, and the companion's word is not taken for them.
func (a *Account) redactSetup(
	ctx context.Context, now *standing, found protocol.SetupReport,
) (report protocol.SetupReport, receipt setup.Receipt) {
	detector := a.link.Gate().Privacy(ctx, &now.subject, gate.Origin{}).Detector
	for _, gap := range found.Gaps[:min(len(found.Gaps), protocol.MaxSetupGaps)] {
		gap.Name, _ = detector.Text(gap.Name)
		report.Miss(gap)
	}
	for _, file := range found.Files[:min(len(found.Files), protocol.MaxSetupFiles)] {
		if file.Name, _ = detector.Text(file.Name); len(file.Text) <= protocol.MaxSetupFileBytes {
			file.Text, file.Redactions = detector.Text(file.Text)
		}
		report.Add(file)
	}
	receipt = setup.Receipt{Time: time.Now(), Files: []string{}, Gaps: report.Gaps}
	for _, file := range report.Files {
		receipt.Files = append(receipt.Files, file.Name)
	}
	return report, receipt
}

package account

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/hosts/all"
)

// maxSurvey bounds what an account can make the service store and report.
const maxSurvey = 64 << 10

// Facts returns the account's state, for doctor and the heartbeat.
func (a *Account) Facts() health.Account {
	a.mu.Lock()
	defer a.mu.Unlock()
	facts := health.Account{
		Name: a.record.User.Name, System: a.link.Managed() && a.id == identity.Self().ID,
		LastKey: a.record.LastKey, Budget: a.meter.Position(),
		Revoked: a.record.Revoked, Installations: a.record.Installations,
		SnapshotError: a.troubles.snapshot, StoreError: a.troubles.record,
		Queue: &health.Queue{OpenError: a.troubles.queue, SendError: a.troubles.send},
	}
	if m := a.record.signedIn(); m != nil {
		facts.Person, facts.Consent, facts.TranscriptError = m.Person, m.Consent.Now(), a.troubles.transcript.String()
		facts.Grants, facts.GrantUses = m.Grants, maps.Clone(m.GrantUses)
	}
	for _, l := range a.lines {
		q, stats := facts.Queue, l.queue.Stats()
		q.Events, q.Bytes = q.Events+stats.Events, q.Bytes+stats.Bytes
		q.WriteError = cmp.Or(q.WriteError, health.Text(stats.Err))
		if stats.Events > 0 && (q.Oldest.IsZero() || stats.Oldest.Before(q.Oldest)) {
			q.Oldest = stats.Oldest
		}
	}
	facts.Deliveries = a.contentReceipts()
	facts.Describe(a.activity.peek(), a.link.Gate().Policy.Review)
	facts.NoteSwitches(func(part string) bool { return a.link.Gate().Policy.Off(a.record.Team, part) })
	return facts
}

// Surveyed stores which hosts the account says it has.
func (a *Account) Surveyed(_ context.Context, found []adapters.Installation) (control.None, error) {
	found = slices.DeleteFunc(found, func(in adapters.Installation) bool {
		known := slices.Contains(all.Names(), in.Host)
		return known == in.Ungoverned || all.Title(in.Host) == ""
	})
	if encoded, _ := json.Marshal(found); len(encoded) > maxSurvey {
		return control.None{}, errors.New("the list of hosts is over 64 KiB")
	}
	return control.None{}, a.update(func(r *record) error {
		if reflect.DeepEqual(found, r.Installations) {
			return errUnchanged
		}
		r.Installations = found
		return nil
	})
}

// User returns the OS account.
func (a *Account) User() identity.User {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.record.User
}

package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store/dialect"
)

// report is a heartbeat on its way into the database.
type report struct {
	device        Device
	facts, health string // as JSON
	restand       func(conn) error
	uses          map[use]int
}

// Report stores a heartbeat, and returns its answer. A key of another device is treated as if it had not been named.
func (s *Store) Report(ctx context.Context, d Device, beat *protocol.Heartbeat) (*Poll, error) {
	if err := checkFacts(beat.Device); err != nil {
		return nil, err
	}
	c := s.reading(ctx)
	keys, err := c.keysOf(d)
	if err != nil {
		return nil, err
	}
	people := map[protocol.Key]string{}
	for _, k := range keys {
		people[k.Key] = k.Person.Email
	}
	p, r := &Poll{store: s, device: d}, &report{device: d, uses: map[use]int{}}
	health := admin.Health{Policy: beat.Policy}
	for _, account := range beat.Accounts {
		person, own := people[account.Key]
		if own {
			p.named = append(p.named, account.Key)
		}
		for grant, count := range account.GrantUses {
			r.uses[use{account.Key, grant}] = count
		}
		account.GrantUses = nil
		if !own || account.SignedOut {
			person, account.Key, account.Consent = "", "", protocol.Consent{}
		}
		health.Accounts = append(health.Accounts, admin.Account{Account: account, Person: person})
	}
	for _, finding := range beat.Findings {
		finding.Message = "" // it may name a path, which no consent covers
		health.Findings = append(health.Findings, finding)
	}
	facts, badFacts := json.Marshal(beat.Device)
	text, badHealth := json.Marshal(health)
	if err := errors.Join(badFacts, badHealth); err != nil {
		return nil, err
	}
	r.facts, r.health = string(facts), string(text)
	r.restand = s.restanding(d, keys, standingOf(beat.Device, health, timeOf(c.now)))
	if err := s.reports.join(ctx, s, r); err != nil {
		return nil, err
	}
	if beat.Policy <= d.revision {
		return p, p.gather(ctx, keys)
	}
	if err := s.overtake(ctx, d, beat.Policy); err != nil {
		return nil, err
	}
	return p, p.look(ctx)
}

func reportFits(taken []*report, next *report) bool {
	return len(taken) < dialect.InsertRows &&
		!slices.ContainsFunc(taken, func(r *report) bool { return r.device.row == next.device.row })
}

func (s *Store) storeReports(c conn, reports []*report) error {
	slices.SortFunc(reports, func(a, b *report) int { return cmp.Compare(a.device.row, b.device.row) })
	rows := make([][]any, len(reports))
	for i, r := range reports {
		rows[i] = []any{r.device.row, c.now, r.facts, r.health}
	}
	// This comes first, and its locks, taken in one order, have one device's reports counted one at a time.
	err := s.insert(c, `health`, rows,
		`ON CONFLICT (device) DO UPDATE SET `+eachColumn(`seen, facts, report`, `% = excluded.%`), nil)
	for i := 0; i < len(reports) && err == nil; i++ {
		if err = reports[i].restand(c); err == nil {
			err = c.countUses(reports[i].device, reports[i].uses)
		}
	}
	return err
}

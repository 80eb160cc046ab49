package store

import (
	"slices"
	"time"
)

const (
	// maxLate is the age past which a response's time is put down to a wrong clock.
	maxLate = 366 * 24 * time.Hour
	// checkSlack is how much older than the last check a new response may honestly be.
	checkSlack = 15 * time.Minute
)

// meter records the usage in uploads, whose events have been inserted.
func (s *Store) meter(c conn, uploads []*upload) error {
	var all []update
	for _, u := range uploads {
		updates, err := c.usageIn(u.Account, u.entries, u.lastCheck)
		if err != nil {
			return err
		}
		all = append(all, updates...)
	}
	_, err := s.revise(c, all)
	return err
}

// usageIn returns the responses that entries add or change.
func (c conn) usageIn(a Account, entries []entry, lastCheck int64) (updates []update, err error) {
	stored, err := c.repeated(a, entries)
	if err != nil {
		return nil, err
	}
	place := map[string]int{}
	for _, r := range stored {
		place[r.uid], updates = len(updates), append(updates, update{r, r})
	}
	for _, e := range entries {
		if e.row != 0 && (e.Tokens != nil || losesUsage(e.Event)) {
			r := response{
				row: e.row, counted: e.Time.UnixNano(), gap: e.Tokens == nil,
				team: a.Person.Team, host: e.Host, person: a.person, key: a.row, received: c.now,
			}
			place[e.ID], updates = len(updates), append(updates, update{now: r})
		}
		if i, known := place[e.ID]; known && e.Tokens != nil && !updates[i].now.gap {
			updates[i].now.raise(e.Event)
		}
	}
	for i := range updates {
		if r := &updates[i].now; r.misdated(a, lastCheck) {
			r.counted = r.received
		}
	}
	// A mere repeat keeps the price that it had.
	return slices.DeleteFunc(updates, func(r update) bool { return r.now == r.was }), nil
}

// misdated reports whether r's time cannot be right. A slow clock looks like a late
// upload, except in a check, which holds only what is new since the last one. That
// goes too for a response that an upload by the same key has just brought.
func (r *response) misdated(a Account, lastCheck int64) bool {
	earliest := lastCheck - int64(checkSlack)
	return r.counted > r.received || r.counted < r.received-int64(maxLate) ||
		r.key == a.row && r.received >= earliest && r.counted < earliest
}

// repeated returns the stored responses that entries repeat.
func (c conn) repeated(a Account, entries []entry) ([]response, error) {
	var ids []string
	for _, e := range entries {
		if e.row == 0 && e.Tokens != nil {
			ids = append(ids, e.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	var w conditions
	w.add(`e.person = ?`, a.person)
	w.among(`e.uid`, ids)
	return c.responses(w, "")
}

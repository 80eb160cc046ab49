package store

import (
	"context"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// ReservationLife is how long a reservation lasts, unless it is renewed or released.
const ReservationLife = 10 * time.Minute

// Check records usage, and answers a protocol.Check whose valid events those are.
//
// On PostgreSQL it locks the person, then the sums of their teams, then the budgets
// that they share. Every step that takes several of those keeps to that order.
func (s *Store) Check(ctx context.Context, a Account, check protocol.Check, usage []*event.Event,
) (answer protocol.Balances, err error) {
	entries, err := s.seal(a, usage)
	if err != nil {
		return answer, err
	}
	if err := s.writing(ctx, func(c conn) (err error) {
		if err := c.lockPerson(a.person); err != nil {
			return err
		}
		last, err := c.noteCheck(a, len(check.Usage) < protocol.MaxBatch)
		if err != nil {
			return err
		}
		if len(entries) > 0 {
			if err := s.archive(c, &upload{a, entries, last}); err != nil {
				return err
			}
		}
		answer.Limits, err = s.admit(c, a, check)
		return err
	}); err != nil {
		return answer, err
	}
	models := slices.Clone(check.Models)
	for _, e := range usage {
		models = append(models, e.Model)
	}
	answer.Rates = map[string]protocol.Rate{}
	book := priceBook{}
	for _, model := range models {
		schedule, err := book.lookUp(s.reading(ctx), model)
		if err != nil {
			return answer, err
		}
		answer.Rates[model] = schedule.Ceiling()
	}
	return answer, nil
}

// noteCheck returns when the key last made a complete check, or 0.
func (c conn) noteCheck(a Account, complete bool) (last int64, err error) {
	err = c.row(`SELECT coalesce((SELECT complete FROM checks WHERE account_key = $1), 0)`, a.row).Scan(&last)
	if err != nil || !complete {
		return last, err
	}
	return last, c.exec(`INSERT INTO checks VALUES ($1, $2) ON CONFLICT (account_key) DO UPDATE SET complete = $2`,
		a.row, c.now)
}

// admit returns the balances, and makes the turn's reservations if there is room.
func (s *Store) admit(c conn, a Account, check protocol.Check) ([]protocol.Balance, error) {
	limits, err := c.limitsOf(a.person, a.Person.Email, a.Person.Team)
	if err != nil {
		return nil, err
	}
	for _, l := range limits {
		if l.pooled() && !l.WarnOnly {
			if err := c.exec(`UPDATE budgets SET grace = grace WHERE id = $1`, l.row); err != nil {
				return nil, err
			}
		}
	}
	if _, err := c.release(a, check.Release); err != nil {
		return nil, err
	}
	held, err := c.release(a, []string{check.Turn})
	if err != nil {
		return nil, err
	}
	balances, err := c.balances(limits)
	if err != nil || check.Turn == "" {
		return balances, err
	}
	var reservations [][]any
	for i, l := range limits {
		if l.WarnOnly || l.APIKeyOnly && check.Billing == event.BySubscription {
			continue
		}
		// A turn that is under way goes on until the limit itself is spent, and so keeps its place.
		if b := balances[i]; reaches(b, protocol.Amount{}) || !held && reaches(b, b.Reserved) {
			return balances, nil
		}
		reservations = append(reservations, []any{l.row, l.holder(), c.now + int64(ReservationLife), a.row, check.Turn})
	}
	return balances, s.insert(c, `reservations`, reservations, "", nil)
}

// reaches reports whether what is spent, and more, leaves nothing of a limit.
func reaches(b protocol.Balance, more protocol.Amount) bool {
	return b.Micros != nil && b.Spent.Micros+more.Micros >= *b.Micros ||
		b.Tokens != nil && b.Spent.Tokens+more.Tokens >= *b.Tokens
}

// release drops the reservations of a key's turns, and reports whether they had any.
// Those that have expired are left to Sweep, so that the two never wait for each other.
func (c conn) release(a Account, turns []string) (held bool, err error) {
	if len(turns) == 0 {
		return false, nil
	}
	var w conditions
	w.add(`account_key = ? AND expires > ?`, a.row, c.now)
	w.among(`turn`, turns)
	dropped, err := c.affect(`DELETE FROM reservations`+w.where(), w.args...)
	return dropped > 0, err
}

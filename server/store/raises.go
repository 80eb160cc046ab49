package store

import (
	"context"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// RaiseBudget adds to a limit for a while, in place of any earlier raise.
func (s *Store) RaiseBudget(ctx context.Context, by Actor, raise admin.NewRaise) (admin.Budget, error) {
	if err := checkAmounts(&raise.Micros, &raise.Tokens, raise.Lifetime); err != nil {
		return admin.Budget{}, err
	}
	var l limit
	if err := s.announcing(ctx, func(c conn) (err error) {
		if l, err = c.raisable(raise); err != nil {
			return err
		}
		balances, err := c.balances([]limit{l})
		if err != nil {
			return err
		}
		expires := balances[0].Resets.UnixNano()
		if raise.Lifetime > 0 {
			expires = c.now + raise.Lifetime*int64(time.Second)
		}
		if err := c.exec(`DELETE FROM raises WHERE budget = $1 AND person = $2`, l.row, l.person); err != nil {
			return err
		}
		if raise.Amount != (protocol.Amount{}) {
			if err := c.exec(`INSERT INTO raises VALUES ($1, $2, $3, $4, $5)`,
				l.row, l.person, raise.Micros, raise.Tokens, expires); err != nil {
				return err
			}
		}
		raise.Scope, raise.Per = l.ID, l.Per
		return c.budgetChanged(by, "budget.raise", l.Scope, raise)
	}); err != nil {
		return admin.Budget{}, err
	}
	return s.reading(ctx).describe(l.row, l.person)
}

// raisable returns the limit that a raise is for, with the one member if it names one.
func (c conn) raisable(raise admin.NewRaise) (limit, error) {
	l, err := c.named(raise.BudgetName)
	switch {
	case err != nil:
		return l, err
	case raise.Micros > 0 && l.Micros == nil:
		return l, admin.Refuse(protocol.InvalidRequest, "this budget does not cap dollars; raise it by 0, with --tokens")
	case raise.Tokens > 0 && l.Tokens == nil:
		return l, admin.Refuse(protocol.InvalidRequest, "this budget does not cap tokens; leave out --tokens")
	case raise.Person == "":
		return l, nil
	case !l.Each:
		return l, admin.Refuse(protocol.InvalidRequest,
			"only a budget that was set with --each can be raised for one member; leave out --person")
	}
	id, person, err := c.person(raise.Person)
	covered := func(team string) bool { return protocol.Inherits(team, l.Scope) }
	if err == nil && !slices.ContainsFunc(person.Teams, covered) {
		err = admin.Refuse(protocol.InvalidRequest, "%s is not in %s; see `halofyctl people list`", person.Email, l.Scope)
	}
	l.person = id
	return l, err
}

// ExpireRaises tells devices of raises that have run out. With none, it costs one read.
func (s *Store) ExpireRaises(ctx context.Context) error {
	const expired = `SELECT DISTINCT scope FROM raises JOIN budgets b ON b.id = budget WHERE expires <= $1`
	var due []string
	if err := s.reading(ctx).each(collect(&due), expired, s.now().UnixNano()); err != nil || len(due) == 0 {
		return err
	}
	return s.announcing(ctx, func(c conn) error {
		var scopes []string // anew, since another server may have been first
		if err := c.each(collect(&scopes), expired, c.now); err != nil {
			return err
		}
		for _, scope := range scopes {
			condition, args := keysUnder(scope)
			if err := c.markDevicesOf(condition, args...); err != nil {
				return err
			}
		}
		return c.exec(`DELETE FROM raises WHERE expires <= $1`, c.now)
	})
}

package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

// MaxGrace is the longest grace, and the longest that a raise lasts.
const MaxGrace = 366 * 24 * time.Hour

// SetBudget sets a limit. If it replaces one, that one's raises end.
func (s *Store) SetBudget(ctx context.Context, by Actor, b admin.NewBudget) (admin.Budget, error) {
	b.ReserveMicros = cmp.Or(b.ReserveMicros, hundredth(b.Micros, prices.Dollar/100, prices.Dollar))
	b.ReserveTokens = cmp.Or(b.ReserveTokens, hundredth(b.Tokens, 1_000, 1_000_000))
	if err := checkBudget(b); err != nil {
		return admin.Budget{}, err
	}
	var row int64
	if err := s.announcing(ctx, func(c conn) (err error) {
		if b.Scope, err = c.scope(b.Scope); err != nil {
			return err
		}
		if err := c.mayLimit(b.Scope); err != nil {
			return err
		}
		if err := c.row(`INSERT INTO budgets (uid, scope, per, per_member, `+budgetTerms+`)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (scope, per, per_member)
			DO UPDATE SET `+eachColumn(budgetTerms, `% = excluded.%`)+` RETURNING id, uid`,
			newID("bud"), b.Scope, b.Per, b.Each, b.Micros, b.Tokens, b.APIKeyOnly, b.WarnOnly, b.Grace,
			b.ReserveMicros, b.ReserveTokens).Scan(&row, &b.ID); err != nil {
			return err
		}
		if err := c.exec(`DELETE FROM raises WHERE budget = $1`, row); err != nil {
			return err
		}
		return c.budgetChanged(by, "budget.set", b.Scope, b)
	}); err != nil {
		return admin.Budget{}, err
	}
	return s.reading(ctx).describe(row, 0)
}

const budgetTerms = `micros, tokens, api_key_only, warn_only, grace, reserve_micros, reserve_tokens`

// hundredth returns what a turn reserves by default.
func hundredth(limit *int64, least, most int64) *int64 {
	if limit == nil {
		return new(int64)
	}
	return new(min(max(*limit/100, least), most))
}

func outside(n *int64, most int64) bool { return n != nil && (*n < 0 || *n > most) }

func checkBudget(b admin.NewBudget) error {
	switch {
	case b.Micros == nil && b.Tokens == nil:
		return admin.Refuse(protocol.InvalidRequest,
			"the budget caps neither dollars nor tokens; give one, or lift it with `halofyctl budget remove`")
	case b.Each && isEmail(b.Scope):
		return admin.Refuse(protocol.InvalidRequest, "only a team's budget can be for each member; leave out --each")
	case outside(b.ReserveMicros, admin.MaxReserve) || outside(b.ReserveTokens, admin.MaxReserve):
		return admin.Refuse(protocol.InvalidRequest, "a turn reserves at most $%d, and %d tokens; give less",
			admin.MaxReserve/prices.Dollar, int64(admin.MaxReserve))
	}
	_, _, err := calendar{time.UTC}.period(b.Per, time.Time{})
	return cmp.Or(err, checkAmounts(b.Micros, b.Tokens, b.Grace))
}

func checkAmounts(micros, tokens *int64, seconds int64) error {
	switch {
	case outside(micros, admin.MaxMicros) || outside(tokens, admin.MaxTokens):
		return admin.Refuse(protocol.InvalidRequest, "an amount is from 0 to $%d, or to %d tokens; check it",
			admin.MaxMicros/prices.Dollar, int64(admin.MaxTokens))
	case outside(&seconds, int64(MaxGrace.Seconds())):
		return admin.Refuse(protocol.InvalidRequest, "a grace or a raise lasts at most a year; give a shorter time")
	}
	return nil
}

// RemoveBudget lifts a limit, and returns it.
func (s *Store) RemoveBudget(ctx context.Context, by Actor, name admin.BudgetName) (removed protocol.Limit, err error) {
	err = s.announcing(ctx, func(c conn) error {
		l, err := c.named(name)
		if err != nil {
			return err
		}
		if err := c.exec(`DELETE FROM budgets WHERE id = $1`, l.row); err != nil {
			return err
		}
		removed = l.Limit
		return c.budgetChanged(by, "budget.remove", l.Scope, l.Limit)
	})
	return removed, err
}

// scope returns the one spelling of a team or an email address that exists.
func (c conn) scope(name string) (string, error) {
	if !isEmail(name) {
		return c.existingTeam(name)
	}
	_, person, err := c.person(name)
	return person.Email, err
}

// called returns the budget that has an id, or else those of a team or a person.
func (c conn) called(name string) (limits []limit, err error) {
	var byID, byScope conditions
	if byID.add(`uid = ?`, name); event.IsLabel(name) {
		if limits, err = c.limits(0, byID); err != nil {
			return nil, err
		}
		if len(limits) > 0 {
			_, err = c.scope(limits[0].Scope) // which refuses one beyond the caller's reach
			return limits, err
		}
	}
	if name, err = c.scope(name); err != nil {
		return nil, err
	}
	byScope.add(`scope = ?`, name)
	return c.limits(0, byScope)
}

// named returns the one budget that a name picks.
func (c conn) named(name admin.BudgetName) (limit, error) {
	limits, err := c.called(name.Scope)
	limits = slices.DeleteFunc(limits, func(l limit) bool {
		return name.Per != "" && l.Per != name.Per || name.Each != nil && l.Each != *name.Each
	})
	switch {
	case err != nil:
		return limit{}, err
	case len(limits) == 0:
		return limit{}, admin.Refuse(admin.NotFound,
			"%[1]s has no such budget of its own; `halofyctl budget show %[1]s` lists those that apply", name.Scope)
	case len(limits) > 1:
		var choices []string
		for _, l := range limits {
			choices = append(choices, l.ID+" (per "+l.Per+map[bool]string{true: ", each"}[l.Each]+")")
		}
		return limit{}, admin.Refuse(protocol.InvalidRequest, "%s has several budgets; add --per, or name one: %s",
			name.Scope, strings.Join(choices, ", "))
	}
	return limits[0], c.mayLimit(limits[0].Scope)
}

// mayLimit refuses a change to the budget of someone who also works beyond the caller's reach.
func (c conn) mayLimit(scope string) error {
	if !isEmail(scope) {
		return nil
	}
	_, person, err := c.person(scope)
	return cmp.Or(err, c.mayReachAll(person))
}

// keysUnder returns the condition for the account keys that a scope's budgets apply to.
func keysUnder(scope string) (condition string, args []any) {
	var w conditions
	if isEmail(scope) {
		w.add(`person = (SELECT id FROM people WHERE email = ?)`, scope)
	} else {
		w.inTeam(`team`, scope)
	}
	return w.terms[0], w.args
}

// budgetChanged wakes the devices concerned, and audits the change.
func (c conn) budgetChanged(by Actor, action, scope string, change any) error {
	condition, args := keysUnder(scope)
	if err := c.markDevicesOf(condition, args...); err != nil {
		return err
	}
	detail, err := json.Marshal(change)
	if err != nil {
		return err
	}
	return c.audit(by, action, scope, string(detail))
}

package store

import (
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// limit is a budget as it applies to one person, with their raises.
type limit struct {
	protocol.Limit
	row, person int64
	reserve     protocol.Amount
}

func isEmail(scope string) bool { return strings.Contains(scope, "@") }

// pooled reports whether a team shares l.
func (l limit) pooled() bool { return !l.Each && !isEmail(l.Scope) }

// holder is the person whose reservations count against l, or 0 for everyone's.
func (l limit) holder() int64 {
	if l.pooled() {
		return 0
	}
	return l.person
}

// limits returns the budgets that meet w, as they apply to a person, oldest first.
func (c conn) limits(person int64, w conditions) (limits []limit, err error) {
	raises := `raises r ON r.budget = b.id AND ` + w.bind(`r.person IN (0, ?) AND r.expires > ?`, person, c.now)
	err = c.each(func(row scanner) error {
		l := limit{person: person}
		err := row.Scan(&l.row, &l.ID, &l.Scope, &l.Per, &l.Each, &l.Micros, &l.Tokens,
			&l.APIKeyOnly, &l.WarnOnly, &l.Grace, &l.reserve.Micros, &l.reserve.Tokens)
		limits = append(limits, l)
		return err
	}, `SELECT id, uid, scope, per, per_member, b.micros + coalesce(sum(r.micros), 0),
		b.tokens + coalesce(sum(r.tokens), 0), api_key_only, warn_only, grace, reserve_micros, reserve_tokens
		FROM budgets b LEFT JOIN `+raises+w.where()+` GROUP BY id ORDER BY id`, w.args...)
	return limits, err
}

// limitsOf returns a person's own limits, and those of the teams and of all above them.
func (c conn) limitsOf(person int64, email string, teams ...string) ([]limit, error) {
	scopes := []string{email}
	for _, team := range teams {
		scopes = append(scopes, protocol.Lineage(team)...)
	}
	var w conditions
	w.among(`scope`, scopes)
	return c.limits(person, w)
}

// toldOf is limitsOf for a heartbeat. It leaves out what is spent, so that spending wakes none.
func (c conn) toldOf(person int64, email, team string) (told []protocol.Limit, err error) {
	limits, err := c.limitsOf(person, email, team)
	for _, l := range limits {
		told = append(told, l.Limit)
	}
	return told, err
}

// spending returns the conditions on sums by day for what counts against l, from a day on.
func (l limit) spending(since string) (w conditions) {
	w.add(`day >= ?`, since)
	if l.APIKeyOnly {
		w.add(`billing <> ?`, event.BySubscription)
	}
	if l.Each {
		w.add(w.under(`team`, l.Scope))
	}
	return w
}

// balance returns how l stands, with every reservation that there is.
func (c conn) balance(k calendar, l limit) (protocol.Balance, error) {
	first, next, err := k.period(l.Per, timeOf(c.now))
	if err != nil {
		return protocol.Balance{}, err
	}
	table, w := `person_days`, l.spending(dayOf(first))
	w.add(`day < ?`, dayOf(next))
	if l.pooled() {
		table = `team_days`
		w.add(`team = ?`, l.Scope)
	} else {
		w.add(`person = ?`, l.person)
	}
	turns := w.bind(`(SELECT count(*) FROM reservations WHERE budget = ? AND person = ? AND expires > ?)`,
		l.row, l.holder(), c.now)
	var spent sums
	var reserved int64
	err = c.row(`SELECT `+eachColumn(sumColumns, `coalesce(sum(%), 0)`)+`, `+turns+` FROM `+table+w.where(), w.args...).
		Scan(append(spent.fields(), &reserved)...)
	return protocol.Balance{
		Limit: l.Limit, Unpriced: int(spent.unpriced), Resets: k.start(next), Zone: k.zone.String(),
		Spent: protocol.Amount{
			Micros: spent.cost.Total(), Tokens: spent.input + spent.cacheRead + spent.cacheWrite + spent.output,
		},
		Reserved: protocol.Amount{Micros: reserved * l.reserve.Micros, Tokens: reserved * l.reserve.Tokens},
	}, err
}

func (c conn) balances(limits []limit) ([]protocol.Balance, error) {
	k, err := c.calendar()
	balances := make([]protocol.Balance, len(limits))
	for i := 0; i < len(limits) && err == nil; i++ {
		balances[i], err = c.balance(k, limits[i])
	}
	return balances, err
}

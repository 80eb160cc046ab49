package store

import (
	"cmp"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// namesShown is how many of a budget's people are named.
const namesShown = 5

// applying returns all budgets, or those that apply to a team or a person, or the one with an id.
func (c conn) applying(name string) ([]limit, error) {
	if name == "" {
		return c.limits(0, conditions{})
	}
	if isEmail(name) {
		id, person, err := c.person(name)
		if err != nil {
			return nil, err
		}
		return c.limitsOf(id, person.Email, person.Teams...)
	}
	if limits, err := c.called(name); err != nil || len(limits) == 1 && limits[0].ID == name {
		return limits, err
	}
	team, err := parseTeam(name)
	if err != nil {
		return nil, err
	}
	return c.limitsOf(0, "", team)
}

// describe returns a budget as it stands for a person, or with 0 for whoever has spent most.
func (c conn) describe(row, person int64) (admin.Budget, error) {
	b, err := c.measure(row, person)
	if err == nil {
		err = c.addAffected(&b)
	}
	return b, err
}

// measure is describe without whom the budget affects, which takes a look at each of them.
func (c conn) measure(row, person int64) (b admin.Budget, err error) {
	k, err := c.calendar()
	if err != nil {
		return b, err
	}
	l, err := c.limitAt(row, person)
	if err == nil && person == 0 && !l.pooled() {
		if person, err = c.topSpender(k, l); err == nil {
			l, err = c.limitAt(row, person)
		}
	}
	if err != nil {
		return b, err
	}
	if b.Balance, err = c.balance(k, l); err != nil {
		return b, err
	}
	if b.Reserve = l.reserve; l.Each && person != 0 {
		if err := c.row(`SELECT email FROM people WHERE id = $1`, person).Scan(&b.Member); err != nil {
			return b, err
		}
	}
	err = c.each(func(row scanner) error {
		var r admin.Raise
		err := row.Scan(&r.Micros, &r.Tokens, &r.Person, instant{&r.Expires})
		r.Expires = r.Expires.In(k.zone)
		b.Raises = append(b.Raises, r)
		return err
	}, `SELECT micros, tokens, coalesce(email, ''), expires FROM raises LEFT JOIN people p ON p.id = person
		WHERE budget = $1 AND expires > $2 ORDER BY person`, row, c.now)
	return b, err
}

func (c conn) limitAt(row, person int64) (limit, error) {
	var w conditions
	w.add(`id = ?`, row)
	limits, err := c.limits(person, w)
	if len(limits) == 0 {
		return limit{}, cmp.Or(err, admin.Refuse(admin.NotFound, "a budget has just been removed; ask again"))
	}
	return limits[0], err
}

// topSpender returns 0 if nobody has used anything of l.
func (c conn) topSpender(k calendar, l limit) (person int64, err error) {
	if isEmail(l.Scope) {
		person, _, err = c.person(l.Scope)
		return person, err
	}
	first, _, err := k.period(l.Per, timeOf(c.now))
	if err != nil {
		return 0, err
	}
	w, order := l.spending(dayOf(first)), `sum(tokens) DESC`
	w.add(`per = ? AND day = ?`, l.Per, dayOf(first))
	if l.Micros != nil {
		order = `sum(micros) DESC, ` + order
	}
	err = c.row(`SELECT coalesce((SELECT person FROM person_periods`+w.where()+
		` GROUP BY person ORDER BY `+order+`, person LIMIT 1), 0)`, w.args...).Scan(&person)
	return person, err
}

func (c conn) addAffected(b *admin.Budget) error {
	// Members and keys both have a person and a team.
	condition, args := keysUnder(b.Scope)
	b.Names = []string{}
	if err := c.each(collect(&b.Names), `SELECT email FROM people
		WHERE id IN (SELECT person FROM members WHERE `+condition+`) ORDER BY email`, args...); err != nil {
		return err
	}
	b.People, b.Names = len(b.Names), b.Names[:min(len(b.Names), namesShown)]
	return c.each(func(row scanner) error {
		var consent protocol.Consent
		var keys int
		err := row.Scan(document{&consent}, &keys)
		if !slices.Contains(consent.Categories, event.TokenUsage) {
			b.Unmetered += keys
		}
		return err
	}, `SELECT consent, count(*) FROM account_keys WHERE revoked IS NULL AND `+condition+` GROUP BY consent`, args...)
}

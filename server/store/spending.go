package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

// Spending sums up a month from tables whose size does not grow with the days on which each person worked.
func (s *Store) Spending(ctx context.Context, q admin.SpendingQuery) (r admin.Spending, err error) {
	c := s.reading(ctx)
	k, err := c.calendar()
	if err != nil {
		return r, err
	}
	today := k.date(timeOf(c.now))
	r = admin.Spending{Month: cmp.Or(q.Month, today.Format("2006-01")), Today: dayOf(today), Zone: k.zone.String()}
	first, err := time.Parse("2006-01", r.Month)
	if err != nil {
		return r, admin.Refuse(protocol.InvalidRequest, "%.40q is not a month; write it as 2027-01", q.Month)
	}
	if r.Tops, err = c.tops(q.Team); err != nil {
		return r, err
	}
	var days, below, models, people conditions
	days.among(`team`, r.Tops)
	days.add(`day >= ? AND day < ?`, dayOf(first), dayOf(first.AddDate(0, 1, 0)))
	if err = c.spendByDay(&r, days); err != nil || q.Brief {
		return r, err
	}
	children, err := c.children(r.Tops)
	if err != nil {
		return r, err
	}
	below.among(`team`, slices.Concat(r.Tops, children))
	below.add(`day >= ? AND day < ?`, dayOf(first), dayOf(first.AddDate(0, 1, 0)))
	models.among(`team`, r.Tops)
	models.add(`day = ?`, dayOf(first))
	people.add(`per = 'month' AND day = ?`, dayOf(first))
	if q.Team != "" || !c.caller().Reaches("") {
		people.add(people.underAny(`team`, r.Tops))
	}
	var all errgroup.Group
	share := func(into *[]admin.Share, name, group, tokens, table string, w conditions) {
		all.Go(func() (err error) {
			*into, err = c.shares(name, group, tokens, table, w, admin.MaxShares)
			return err
		})
	}
	share(&r.People, `(SELECT email FROM people WHERE id = top.name)`, `person`, `tokens`, `person_periods`, people)
	all.Go(func() error {
		const tokens = `input + cache_read + cache_write + output`
		teams, err := c.shares(`name`, `team`, tokens, `team_days`, below, len(r.Tops)+len(children))
		r.Teams = divide(teams, r.Tops)
		return err
	})
	share(&r.Models, `name`, `model`, `tokens`, `model_months`, models)
	share(&r.Hosts, `name`, `host`, `tokens`, `model_months`, models)
	err = all.Wait()
	return r, err
}

// divide takes the sums of the tops and their children. It leaves each top what its children do not account for.
func divide(teams []admin.Share, tops []string) []admin.Share {
	below := map[string]protocol.Amount{}
	for _, team := range teams {
		sum := below[parentOf(team.Name)]
		below[parentOf(team.Name)] = protocol.Amount{Micros: sum.Micros + team.Micros, Tokens: sum.Tokens + team.Tokens}
	}
	for i := range teams {
		if team := &teams[i]; slices.Contains(tops, team.Name) {
			team.Direct, team.Tokens = true, team.Tokens-below[team.Name].Tokens
			team.Micros = max(team.Micros-below[team.Name].Micros, 0) // each sum was rounded
		}
	}
	teams = slices.DeleteFunc(teams, func(team admin.Share) bool { return team.Tokens == 0 })
	if len(teams) == 1 && teams[0].Direct {
		return nil // it would only repeat the total
	}
	slices.SortStableFunc(teams, func(a, b admin.Share) int {
		return cmp.Or(cmp.Compare(b.Micros, a.Micros), cmp.Compare(b.Tokens, a.Tokens))
	})
	return teams[:min(len(teams), admin.MaxShares)]
}

func parentOf(team string) string { return team[:max(strings.LastIndexByte(team, '/'), 0)] }

// tops returns one team, or else the highest teams in the caller's reach. None is below another.
func (c conn) tops(team string) ([]string, error) {
	if team != "" {
		path, err := c.existingTeam(team)
		return []string{path}, err
	}
	caller := c.caller()
	if caller.Reaches("") {
		return c.children([]string{""})
	}
	teams := slices.Compact(slices.Sorted(slices.Values(caller.Rights.Teams(caller.Using))))
	return slices.DeleteFunc(slices.Clone(teams), func(team string) bool {
		listed := func(above string) bool { return slices.Contains(teams, above) }
		return slices.ContainsFunc(protocol.Lineage(team)[1:], listed)
	}), nil
}

// children returns the teams just below some others. The empty path is above them all.
func (c conn) children(parents []string) ([]string, error) {
	paths := []string{}
	err := c.each(collect(&paths), `SELECT path FROM teams ORDER BY path`)
	return slices.DeleteFunc(paths, func(path string) bool { return !slices.Contains(parents, parentOf(path)) }), err
}

func (c conn) spendByDay(r *admin.Spending, w conditions) error {
	total, days := byBilling{}, map[string]byBilling{}
	err := c.each(func(row scanner) error {
		var day, billing string
		var part sums
		err := row.Scan(append([]any{&day, &billing}, part.fields()...)...)
		if days[day] == nil {
			days[day] = byBilling{}
		}
		total[billing], days[day][billing] = total[billing].plus(1, part), days[day][billing].plus(1, part)
		return err
	}, `SELECT day, billing, `+sumColumns+` FROM team_days`+w.where(), w.args...)
	r.Total, r.Days = total.spend(), []admin.UsageRow{}
	for _, day := range slices.Sorted(maps.Keys(days)) {
		r.Days = append(r.Days, admin.UsageRow{Day: day, Spend: days[day].spend()})
	}
	return err
}

// shares returns the largest sums of a table by one column, each called by the SQL in name.
func (c conn) shares(name, group, tokens, table string, w conditions, most int) (shares []admin.Share, err error) {
	w = w.clone()
	limit := w.bind(`?`, most)
	err = c.each(func(row scanner) error {
		var s admin.Share
		var cost prices.Cost
		err := row.Scan(&s.Name, &cost.Micros, &cost.Picos, &s.Tokens)
		if s.Micros = cost.Total(); s.Tokens > 0 {
			shares = append(shares, s)
		}
		return err
	}, `SELECT `+name+`, micros, picos, tokens FROM (SELECT `+group+` AS name, sum(micros) AS micros,
		sum(picos) AS picos, sum(`+tokens+`) AS tokens FROM `+table+w.where()+` GROUP BY `+group+
		` ORDER BY 2 DESC, 4 DESC, 1 LIMIT `+limit+`) top ORDER BY 2 DESC, 4 DESC, 1`, w.args...)
	return shares, err
}

// Plans counts the installations by how they are paid for, the most first.
func (s *Store) Plans(ctx context.Context, q admin.TeamQuery) (admin.Plans, error) {
	c := s.reading(ctx)
	w, err := c.owned(`members`, "", q.Team)
	if err != nil {
		return admin.Plans{}, err
	}
	if len(w.terms) > 0 {
		w.terms = []string{`person + 0 IN (SELECT person FROM members` + w.where() + `)`}
	}
	plans, err := list(c, admin.MaxPlans, func(row scanner, p *admin.Plan) (string, error) {
		return "", row.Scan(&p.Host, &p.Kind, &p.Plan, &p.Installations)
	}, `SELECT host, kind, plan, count(*) FROM subscriptions`+w.where()+
		` GROUP BY host, kind, plan ORDER BY 4 DESC, 1, 2, 3`, w.args...)
	return admin.Plans{Plans: plans.Items}, err
}

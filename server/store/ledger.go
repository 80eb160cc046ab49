package store

import (
	"cmp"
	"maps"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

// sums are the columns that person_days and team_days share.
type sums struct {
	input, cacheRead, cacheWrite, output, responses, unpriced, gaps int64
	cost                                                            prices.Cost
}

const sumColumns = `input, cache_read, cache_write, output, responses, unpriced, gaps, micros, picos`

// fields are in the order of sumColumns.
func (s *sums) fields() []any {
	return []any{
		&s.input, &s.cacheRead, &s.cacheWrite, &s.output, &s.responses, &s.unpriced, &s.gaps, &s.cost.Micros, &s.cost.Picos,
	}
}

func (s sums) plus(times int64, o sums) sums {
	return sums{
		s.input + times*o.input, s.cacheRead + times*o.cacheRead, s.cacheWrite + times*o.cacheWrite,
		s.output + times*o.output, s.responses + times*o.responses, s.unpriced + times*o.unpriced, s.gaps + times*o.gaps,
		prices.Cost{Micros: s.cost.Micros + times*o.cost.Micros, Picos: s.cost.Picos + times*o.cost.Picos},
	}
}

type personDay struct {
	person                                    int64
	day, team, host, model, provider, billing string
}

// ledger gathers what one transaction changes in the sums by day. Checks and
// reports read only those, so their cost does not grow with the number of responses.
type ledger struct {
	calendar
	changes map[personDay]sums
}

func (c conn) ledger() (ledger, error) {
	k, err := c.calendar()
	return ledger{k, map[personDay]sums{}}, err
}

// enter adds r to the sums, or with a sign of -1 takes it out.
func (l ledger) enter(sign int64, r response) {
	key := personDay{person: r.person, day: dayOf(l.date(timeOf(r.counted))), team: r.team, host: r.host}
	one := sums{gaps: 1}
	if !r.gap {
		key.model, key.provider = cmp.Or(r.model, admin.Unknown), cmp.Or(r.Provider, admin.Unknown)
		key.billing = cmp.Or(r.Billing, admin.Unknown)
		one = sums{r.Input, r.CacheRead, r.CacheWrite, r.Output, 1, 0, 0, r.cost}
		if !r.priced {
			one.unpriced = 1
		}
	}
	l.changes[key] = l.changes[key].plus(sign, one)
}

// post writes what has been entered. The people concerned must be locked.
func (s *Store) post(c conn, l ledger) error {
	var people, teams [][]any
	byTeam := map[[3]string]sums{}
	for k, s := range l.changes {
		people = append(people, append([]any{k.day, k.person, k.team, k.host, k.model, k.provider, k.billing}, s.fields()...))
		for _, team := range protocol.Lineage(k.team) {
			key := [3]string{team, k.day, k.billing}
			byTeam[key] = byTeam[key].plus(1, s)
		}
	}
	if err := s.postPeriods(c, l); err != nil {
		return err
	}
	clear(l.changes)
	// People share these rows. Taking them in one order prevents deadlock.
	order := func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }
	for _, key := range slices.SortedFunc(maps.Keys(byTeam), order) {
		s := byTeam[key]
		teams = append(teams, append([]any{key[0], key[1], key[2]}, s.fields()...))
	}
	adding := ` DO UPDATE SET ` + eachColumn(sumColumns, `% = stored.% + excluded.%`)
	if err := s.insert(c, `person_days AS stored`, people,
		`ON CONFLICT (person, day, team, host, model, provider, billing)`+adding, nil); err != nil {
		return err
	}
	return s.insert(c, `team_days AS stored`, teams, `ON CONFLICT (team, day, billing)`+adding, nil)
}

package store

import (
	"maps"
	"slices"
	"time"

	"halofy-agent/protocol"
)

// postPeriods adds a ledger's changes to the sums over longer times, from which
// the people and the models that cost most are found.
func (s *Store) postPeriods(c conn, l ledger) error {
	type personPeriod struct {
		person                  int64
		per, day, team, billing string
	}
	byPerson, byModel := map[personPeriod]sums{}, map[[4]string]sums{}
	for k, s := range l.changes {
		if k.model == "" { // a gap, which has no amount
			continue
		}
		date, err := time.Parse(time.DateOnly, k.day)
		if err != nil {
			return err
		}
		var first time.Time
		for _, per := range []string{"day", "week", "month"} {
			first, _, _ = calendar{time.UTC}.period(per, date) // these are the periods
			key := personPeriod{k.person, per, dayOf(first), k.team, k.billing}
			byPerson[key] = byPerson[key].plus(1, s)
		}
		for _, team := range protocol.Lineage(k.team) {
			key := [4]string{team, dayOf(first), k.host, k.model}
			byModel[key] = byModel[key].plus(1, s)
		}
	}
	amounts := func(s sums) []any {
		return []any{s.input + s.cacheRead + s.cacheWrite + s.output, s.cost.Micros, s.cost.Picos}
	}
	var people, models [][]any
	for k, s := range byPerson {
		people = append(people, append([]any{k.per, k.day, k.person, k.team, k.billing}, amounts(s)...))
	}
	// People share these rows. Taking them in one order prevents deadlock.
	order := func(a, b [4]string) int { return slices.Compare(a[:], b[:]) }
	for _, k := range slices.SortedFunc(maps.Keys(byModel), order) {
		models = append(models, append([]any{k[0], k[1], k[2], k[3]}, amounts(byModel[k])...))
	}
	adding := ` DO UPDATE SET ` + eachColumn(`tokens, micros, picos`, `% = stored.% + excluded.%`)
	if err := s.insert(c, `person_periods AS stored`, people,
		`ON CONFLICT (per, day, person, team, billing)`+adding, nil); err != nil {
		return err
	}
	return s.insert(c, `model_months AS stored`, models, `ON CONFLICT (team, day, host, model)`+adding, nil)
}

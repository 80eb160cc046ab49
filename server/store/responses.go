package store

import (
	"cmp"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
	"halofy-agent/server/prices"
)

// response is a row of usage, with what its event says of it.
type response struct {
	row, counted int64
	gap, summed  bool
	model        string
	event.Tokens
	priced bool
	cost   prices.Cost

	uid, team, host       string
	person, key, received int64
}

const usageColumns = `event, counted, gap, summed, model, provider, billing,
	input, cache_read, cache_write, cache_write_1h, output, reasoning, priced, micros, picos`

// fields are in the order of usageColumns.
func (r *response) fields() []any {
	return []any{
		&r.row, &r.counted, &r.gap, &r.summed, &r.model, &r.Provider, &r.Billing, &r.Input, &r.CacheRead,
		&r.CacheWrite, &r.CacheWrite1h, &r.Output, &r.Reasoning, &r.priced, &r.cost.Micros, &r.cost.Picos,
	}
}

// responses reads the rows of "usage u" and "events e" that meet w. order may end in a LIMIT.
func (c conn) responses(w conditions, order string) (found []response, err error) {
	err = c.each(func(row scanner) error {
		var r response
		err := row.Scan(append(r.fields(), &r.uid, &r.person, &r.key, &r.received, &r.team, &r.host)...)
		found = append(found, r)
		return err
	}, `SELECT `+usageColumns+`, e.uid, e.person, e.account_key, e.received,
		(SELECT path FROM teams WHERE id = e.team), (SELECT host FROM sessions WHERE id = e.session)
		FROM usage u JOIN events e ON e.id = u.event`+w.where()+order, w.args...)
	return found, err
}

// raise takes in a repeat. Hosts repeat a response with partial figures, in any
// order, so each count is the highest that was ever reported.
func (r *response) raise(e *event.Event) {
	t := e.Tokens
	r.summed = e.Cause == hosts.Background || e.Cause == hosts.WholeTurn
	r.model, r.Provider = cmp.Or(r.model, e.Model), cmp.Or(r.Provider, t.Provider)
	if r.Billing == "" && (t.Billing == event.BySubscription || t.Billing == event.ByAPIKey) {
		r.Billing = t.Billing
	}
	r.Input, r.CacheRead = max(r.Input, t.Input), max(r.CacheRead, t.CacheRead)
	r.CacheWrite, r.CacheWrite1h = max(r.CacheWrite, t.CacheWrite), max(r.CacheWrite1h, t.CacheWrite1h)
	r.Output, r.Reasoning = max(r.Output, t.Output), max(r.Reasoning, t.Reasoning)
}

// losesUsage reports whether e is a gap where usage is missing. When a queue loses
// events of several types at once, it no longer says which.
func losesUsage(e *event.Event) bool {
	inQueue := []event.Reason{event.Expired, event.Overflow, event.Unstored, event.Corrupt, event.Withdrawn}
	m := e.Missing
	return m != nil && (m.Of == event.Usage || m.Of == "" && slices.Contains(inQueue, m.Reason))
}

// update is a response as it is stored, if it is, and as it is to be.
type update struct{ was, now response }

// revise prices responses, and stores those that then differ, with their sums.
// Their people must be locked. It returns how many it stored.
func (s *Store) revise(c conn, updates []update) (int, error) {
	if len(updates) == 0 {
		return 0, nil
	}
	l, err := c.ledger()
	if err != nil {
		return 0, err
	}
	book := priceBook{}
	var rows [][]any
	for _, r := range updates {
		schedule, err := book.lookUp(c, r.now.model)
		if err != nil {
			return 0, err
		}
		if r.now.summed {
			schedule = schedule.Flat()
		}
		r.now.cost, r.now.priced = schedule.Cost(r.now.Tokens, timeOf(r.now.counted))
		if r.now == r.was {
			continue
		}
		if r.was.row != 0 {
			l.enter(-1, r.was)
		}
		l.enter(1, r.now)
		rows = append(rows, r.now.fields())
	}
	if err := s.insert(c, `usage (`+usageColumns+`)`, rows, `ON CONFLICT (event) DO UPDATE SET `+
		eachColumn(strings.TrimPrefix(usageColumns, "event,"), `% = excluded.%`), nil); err != nil {
		return 0, err
	}
	return len(rows), s.post(c, l)
}

package store

import (
	"context"
	"fmt"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// MaxRetentionDays is the longest that content can be kept without a legal hold.
const MaxRetentionDays = 3650

// Retention says how long content is kept.
func (s *Store) Retention(ctx context.Context, _ struct{}) (r admin.Retention, err error) {
	c := s.reading(ctx)
	promises, err := c.promises()
	if err != nil {
		return r, err
	}
	r.Earlier = map[int]int{}
	for _, p := range promises {
		r.Days, r.Disclosure, r.Earlier[p.Disclosure] = p.Days, p.Disclosure, p.Days
	}
	delete(r.Earlier, r.Disclosure)
	err = c.row(`SELECT count(DISTINCT person) FROM holds`).Scan(&r.Held)
	return r, err
}

// SetRetention changes how long content is kept, and deletes what is then too old.
func (s *Store) SetRetention(ctx context.Context, by Actor, change admin.NewRetention) (d admin.Deletion, err error) {
	if change.Days < 1 || change.Days > MaxRetentionDays {
		return d, admin.Refuse(protocol.InvalidRequest, "content cannot be kept for %d days; choose from 1 to %d",
			change.Days, MaxRetentionDays)
	}
	c := s.reading(ctx)
	promises, err := c.promises()
	if err != nil {
		return d, err
	}
	var doomed []selection
	was, cutoff := promises[len(promises)-1], Promise{Days: change.Days}.cutoff(c.now)
	if change.Days < was.Days {
		doomed, err = s.contentBefore(c, promises, func(p Promise) int64 { return max(cutoff, p.cutoff(c.now)) })
		if err != nil {
			return d, err
		}
	}
	d, err = s.deleting(c, doomed, change.Confirmation, func(c conn) error {
		if now, err := c.promise(); err != nil || now == was && change.Days == was.Days {
			return err
		} else if now != was {
			return admin.Refuse(protocol.InvalidRequest, "someone has just changed the retention; look at it again")
		}
		if change.Days > was.Days {
			err = c.exec(`INSERT INTO disclosures VALUES ($1, $2, $3)`, was.Disclosure+1, change.Days, c.now)
		} else {
			err = c.exec(`UPDATE disclosures SET days = $1 WHERE days > $1`, change.Days)
		}
		if err != nil {
			return err
		}
		return c.audit(by, "retention.set", fmt.Sprint(change.Days, " days"), fmt.Sprint("it was ", was.Days))
	})
	if d.AsksAgain = change.Days > was.Days; doomed != nil {
		d.Before = timeOf(cutoff)
	}
	return d, err
}

// Purge deletes the content from before a time, and if asked the events themselves.
func (s *Store) Purge(ctx context.Context, by Actor, purge admin.Purge) (d admin.Deletion, err error) {
	c, cutoff := s.reading(ctx), nanoseconds(purge.Before)
	before := purge.Before.UTC().Format(time.RFC3339)
	switch {
	case cutoff > c.now:
		return d, admin.Refuse(protocol.InvalidRequest,
			"%s is in the future, so everything is older; give a time that has passed", before)
	case cutoff <= absurdTime:
		return d, admin.Refuse(protocol.InvalidRequest, "%s is before any record; check the time", before)
	}
	promises, err := c.promises()
	if err != nil {
		return d, err
	}
	doomed, err := s.contentBefore(c, promises, func(Promise) int64 { return cutoff })
	if err != nil {
		return d, err
	}
	if purge.Events {
		// Usage stays, since budgets and prices are worked out from it. So does an event with an
		// absurd time, which only its arrival could date.
		doomed = append(doomed, selection{
			"events", fmt.Sprintf(`happened > %d AND NOT EXISTS (SELECT 1 FROM usage WHERE event = events.id)`, absurdTime),
			"happened", "person", cutoff, `DELETE FROM events`,
		})
	}
	d, err = s.deleting(c, doomed, purge.Confirmation, func(c conn) error {
		return c.audit(by, "retention.purge", before, fmt.Sprint("with events: ", purge.Events))
	})
	if d.Before = timeOf(cutoff); d.Applied && purge.Events {
		err = s.deletingMany(ctx, func(c conn) error {
			return c.exec(`DELETE FROM sessions WHERE NOT EXISTS (SELECT 1 FROM events WHERE session = sessions.id)`)
		})
	}
	return d, err
}

// deleting previews a deletion. If that is confirmed, it takes a step, deletes, and looks again.
func (s *Store) deleting(c conn, doomed []selection, confirmed admin.Confirmation, step func(conn) error,
) (admin.Deletion, error) {
	d, spares, err := c.survey(doomed)
	if err == nil && len(d.Rows) > 0 && !spares && !confirmed.All {
		err = admin.Refuse(protocol.InvalidRequest,
			"this selects all the content that there is; if you mean that, add --all")
	}
	if err != nil || !confirmed.Apply {
		return d, err
	}
	if err := s.announcing(c.ctx, step); err != nil {
		return d, err
	}
	if d.Rows, err = s.deleteAll(c.ctx, doomed); err != nil {
		return d, err
	}
	left, _, err := c.survey(doomed)
	if err == nil && len(left.Rows) > 0 {
		err = admin.Refuse(protocol.InvalidRequest, "more arrived meanwhile: %v; run it again", left.Rows)
	}
	d.Applied = err == nil
	return d, err
}

// survey counts what is selected, and reports whether any content is too young for it.
func (c conn) survey(doomed []selection) (d admin.Deletion, spares bool, err error) {
	d.Rows = map[string]int64{}
	for _, sel := range doomed {
		var free, held, absurd int64
		var younger bool
		from := ` FROM ` + sel.table + ` WHERE ` + sel.among + ` AND ` + sel.age
		if err := c.row(`SELECT count(*) FILTER (WHERE NOT kept), count(*) FILTER (WHERE kept),
			count(*) FILTER (WHERE NOT kept AND age <= $2), EXISTS (SELECT 1`+from+` >= $1)
			FROM (SELECT `+sel.age+` AS age, `+sel.held()+` AS kept`+from+` < $1) selected`, sel.cutoff, absurdTime).
			Scan(&free, &held, &absurd, &younger); err != nil {
			return d, false, err
		}
		if absurd > 0 {
			return d, false, admin.Refuse(protocol.InvalidRequest, "%d rows of %s are dated before 1971, which means "+
				"a broken clock or copy; correct their column %s, or place a hold on their people", absurd, sel.table, sel.age)
		}
		if free > 0 {
			d.Rows[sel.table] += free
		}
		d.Held, spares = d.Held+held, spares || younger && sel.table == "contents"
	}
	return d, spares || d.Rows["contents"]+d.Rows["events"] == 0, nil
}

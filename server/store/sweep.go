package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"halofy-agent/server/store/catalog"
	"halofy-agent/server/store/dialect"
)

// clockMargin keeps rows past their expiry, for a server whose clock is behind.
const clockMargin = 5 * time.Minute

// Sweep deletes what has expired, and returns how many rows of content that was.
func (s *Store) Sweep(ctx context.Context) (total int64, err error) {
	for _, table := range []string{
		"attempts", "authorizations", "claims", "invitations", "reservations", "alerts", "logins", "takeouts",
	} {
		if err := s.writing(ctx, func(c conn) error {
			return c.exec(`DELETE FROM `+table+` WHERE expires < $1`, c.now-int64(clockMargin))
		}); err != nil {
			return 0, err
		}
	}
	if err := s.forgetNonces(ctx); err != nil {
		return 0, err
	}
	c := s.reading(ctx)
	promises, err := c.promises()
	if err != nil {
		return 0, err
	}
	expired, err := s.contentBefore(c, promises, func(p Promise) int64 { return p.cutoff(c.now) })
	if err != nil {
		return 0, err
	}
	deleted, err := s.deleteAll(ctx, expired)
	for _, rows := range deleted {
		total += rows
	}
	return total, err
}

// selection is the rows of a table that are older than a cutoff.
type selection struct {
	table  string
	among  string // a condition on the rows that the rule is about
	age    string // the column that the cutoff applies to
	owner  string // the SQL for whose row it is
	cutoff int64
	action string // what is done with them
}

// contentBefore selects all content that is older than the cutoff for its promise.
func (s *Store) contentBefore(c conn, promises []Promise, cutoff func(Promise) int64) ([]selection, error) {
	tables, err := catalog.Read(c.ctx, s.db, c.db)
	// A grant outlasts its reason, which is kept for the shortest time that anyone was told.
	all := []selection{{
		"grants", `sealed IS NOT NULL`, "requested", "person", cutoff(promises[0]), `UPDATE grants SET sealed = NULL`,
	}}
	for _, t := range tables {
		for _, p := range promises {
			if t.IsContent() {
				all = append(all, selection{
					t.Name, fmt.Sprint(`disclosure = `, p.Disclosure), "born", tables.Owner(t), cutoff(p), `DELETE FROM ` + t.Name,
				})
			}
		}
	}
	return all, err
}

// held returns the condition for the rows that a legal hold keeps.
func (sel selection) held() string { return sel.owner + ` IN (SELECT person FROM holds)` }

// deleteAll deletes what is selected and not held, and returns how much that was by table.
func (s *Store) deleteAll(ctx context.Context, all []selection) (map[string]int64, error) {
	deleted := map[string]int64{}
	for _, sel := range all {
		// Each batch is found by a reader, so that passing over held rows keeps no writer waiting.
		between := fmt.Sprintf(` WHERE %s AND %s > $1 AND %[2]s <= $2 AND NOT %s`, sel.among, sel.age, sel.held())
		next := fmt.Sprintf(`SELECT max(age) FROM (SELECT %s AS age FROM %s%s ORDER BY 1 LIMIT $3) batch`,
			sel.age, sel.table, between)
		for after, pace := absurdTime, newPace(); ; {
			var last sql.NullInt64
			if err := s.reading(ctx).row(next, after, sel.cutoff-1, pace.rows).Scan(&last); err != nil {
				return deleted, err
			} else if !last.Valid {
				break
			}
			var rows int64
			if err := pace.batch(ctx, s.deletingMany, func(c conn) (err error) {
				rows, err = c.affect(sel.action+between, after, last.Int64)
				return err
			}); err != nil {
				return deleted, err
			}
			deleted[sel.table] += rows
			after = last.Int64
		}
	}
	if len(deleted) == 0 {
		return deleted, nil
	}
	return deleted, s.db.ScrubCopies(ctx)
}

func (s *Store) deletingMany(ctx context.Context, step func(conn) error) error {
	return dialect.Persisting(func() error { return s.writing(ctx, step) })
}

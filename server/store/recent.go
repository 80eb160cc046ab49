package store

import (
	"context"
	"math"
	"strconv"
	"time"

	"halofy-agent/server/admin"
)

// listNewest is listWhere with the highest id first.
func listNewest[T any](c conn, p Paging, scan func(scanner, *T) (string, error), query string, w conditions, id string,
) (admin.Page[T], error) {
	below, err := strconv.ParseInt(p.After, 10, 64)
	if p.After == "" {
		below = math.MaxInt64
	} else if err != nil {
		return admin.Page[T]{}, badCursor()
	}
	w.add(id+` < ?`, below)
	return list(c, p.limit(), scan, query+w.where()+` ORDER BY `+id+` DESC`, w.args...)
}

// RecentAudit lists entries of the audit log, latest first.
func (s *Store) RecentAudit(ctx context.Context, q admin.AuditQuery, p Paging) (admin.Page[admin.Entry], error) {
	var w conditions
	if q.Subject != "" {
		w.add(`subject = ?`, Fold(q.Subject))
	}
	if q.Actor != "" {
		w.containing(`lower(actor)`, Fold(q.Actor))
	}
	if q.Action != "" {
		w.containing(`action`, Fold(q.Action))
	}
	return listNewest(s.reading(ctx), p, func(row scanner, e *admin.Entry) (id string, err error) {
		err = row.Scan(&id, instant{&e.Time}, &e.Actor, &e.Action, &e.Subject, &e.Detail)
		return id, err
	}, `SELECT id, happened, actor, action, subject, detail FROM audit`, w, `id`)
}

// RecentRevisions lists revisions without their releases, newest first.
func (s *Store) RecentRevisions(ctx context.Context, q admin.HistoryQuery, p Paging,
) (admin.Page[admin.Revision], error) {
	var w conditions
	if q.Before > 0 {
		w.add(`revision < ?`, q.Before)
	}
	return listNewest(s.reading(ctx), p, scanRevision, selectRevisions, w, `revision`)
}

// Zone returns the organization's time zone.
func (s *Store) Zone(ctx context.Context) (*time.Location, error) {
	k, err := s.reading(ctx).calendar()
	return k.zone, err
}

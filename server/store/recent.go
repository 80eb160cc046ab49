package store

import (
	"context"
	"time"

	"halofy-agent/server/admin"
)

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

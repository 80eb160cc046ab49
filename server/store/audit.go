package store

import (
	"context"

	"halofy-agent/server/admin"
)

// Actor is who did something, as the audit log names them.
type Actor string

func (c conn) audit(by Actor, action, subject, detail string) error {
	return c.exec(`INSERT INTO audit (happened, actor, action, subject, detail) VALUES ($1, $2, $3, $4, $5)`,
		c.now, by, action, subject, detail)
}

// Audit lists the audit log, oldest first.
func (s *Store) Audit(ctx context.Context, p Paging) (admin.Page[admin.Entry], error) {
	return listByID(s.reading(ctx), p, func(row scanner, e *admin.Entry) (id string, err error) {
		err = row.Scan(&id, instant{&e.Time}, &e.Actor, &e.Action, &e.Subject, &e.Detail)
		return id, err
	}, `SELECT id, happened, actor, action, subject, detail FROM audit WHERE id > $1 ORDER BY id`)
}

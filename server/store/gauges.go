package store

import (
	"context"
	"database/sql"
)

// Gauges is how the database and this server stand. Each is cheap to read at any size.
type Gauges struct {
	Devices, LastEvent, AuditEntries, Revision int64
	Waiting                                    int // devices whose heartbeat this server holds
	Readers, Browsers, Writers                 sql.DBStats
}

// Gauges reads them.
func (s *Store) Gauges(ctx context.Context) (Gauges, error) {
	s.watchers.mu.Lock()
	g := Gauges{Waiting: len(s.watchers.devices)}
	s.watchers.mu.Unlock()
	g.Readers, g.Browsers, g.Writers = s.db.Readers.Stats(), s.db.Browsers.Stats(), s.db.Writers.Stats()
	err := s.reading(ctx).row(`SELECT (SELECT count(*) FROM devices WHERE revoked IS NULL),
		(SELECT coalesce(max(id), 0) FROM events), entries, (`+selectRevision+`) FROM audit_head`).
		Scan(&g.Devices, &g.LastEvent, &g.AuditEntries, &g.Revision)
	return g, err
}

package store

import (
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/store/dialect"
)

const insertRows = dialect.InsertRows

func (s *Store) either(sqlite, postgres string) string { return s.db.Either(sqlite, postgres) }

func persisting(transaction func() error) error { return dialect.Persisting(transaction) }

func lineage(team string) []string { return protocol.Lineage(team) }

// IsLabel is event.IsLabel.
func IsLabel(s string) bool { return event.IsLabel(s) }

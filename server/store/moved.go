package store

import "halofy-agent/server/store/dialect"

const insertRows = dialect.InsertRows

func (s *Store) either(sqlite, postgres string) string { return s.db.Either(sqlite, postgres) }

func persisting(transaction func() error) error { return dialect.Persisting(transaction) }

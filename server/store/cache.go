package store

import "context"

// DropCache is a chore that keeps the server's memory from growing with its database.
func (s *Store) DropCache(ctx context.Context) error { return s.db.DropCache(ctx) }

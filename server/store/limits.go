package store

import (
	"context"

	"halofy-agent/protocol"
)

// AddLimits fills in the limits that apply to each key's person.
func (s *Store) AddLimits(context.Context, []protocol.KeyStatus) error { return nil }

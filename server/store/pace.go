package store

import (
	"context"
	"time"
)

const (
	// sweepRows is the most that one transaction deletes.
	sweepRows = 500
	// sweepTime is about how long one may take. On SQLite every heartbeat waits for it.
	sweepTime = 50 * time.Millisecond
)

// pace sizes the batches of a long deletion. What a row costs varies a hundredfold with the words indexed for it.
type pace struct{ rows int64 }

func newPace() *pace { return &pace{sweepRows / 10} }

// batch runs a transaction that deletes up to p.rows, and sizes the next by how long it took.
func (p *pace) batch(ctx context.Context, transaction func(context.Context, func(conn) error) error,
	step func(conn) error,
) error {
	var began time.Time // not before the wait for other writers
	err := transaction(ctx, func(c conn) error {
		began = time.Now()
		return step(c)
	})
	if time.Since(began) > sweepTime {
		p.rows = max(p.rows/2, sweepRows/50)
	} else {
		p.rows = min(p.rows*3/2, sweepRows)
	}
	return err
}

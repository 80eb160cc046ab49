package store

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"halofy-agent/server/store/dialect"
)

// groupTime is how long a shared transaction may take. No one request's end may cut it short.
const groupTime = time.Minute

// group lets requests of one kind share a transaction, so that a fleet costs a few statements and
// one sync of the disk for many devices. A request that comes alone is written at once, and none
// is answered before its transaction is durable.
type group[T any] struct {
	// write stores items, and may be run again for any of them.
	write func(conn, []T) error
	// fits reports whether an item may share a transaction with some others.
	fits func(taken []T, next T) bool
	// lanes is how many transactions may be under way at once.
	lanes int
	// linger is how long a lane waits for more items, when some have had to wait for it anyway.
	linger time.Duration

	mu      sync.Mutex
	waiting []member[T]
	running int
}

type member[T any] struct {
	ctx  context.Context
	item T
	done chan error
}

// join returns when an item has been stored, or has failed to be.
func (g *group[T]) join(ctx context.Context, s *Store, item T) error {
	m := member[T]{ctx, item, make(chan error, 1)}
	g.mu.Lock()
	if g.waiting = append(g.waiting, m); g.running < g.lanes {
		g.running++
		go g.run(s)
	}
	g.mu.Unlock()
	return <-m.done
}

func (g *group[T]) run(s *Store) {
	for {
		members, items := g.take()
		if len(members) == 0 {
			return
		}
		err := g.commit(s, items)
		for _, m := range members {
			if err != nil && len(members) > 1 { // one item's fault is not the others'
				m.done <- g.commit(s, []T{m.item})
			} else {
				m.done <- err
			}
		}
		if g.busy() {
			time.Sleep(g.linger)
		}
	}
}

func (g *group[T]) busy() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.waiting) > 0
}

// take returns those who have waited longest, as far as they fit. If there are none, the lane is closed.
func (g *group[T]) take() (members []member[T], items []T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; len(g.waiting) > 0; g.waiting = g.waiting[1:] {
		m := g.waiting[0]
		if len(items) > 0 && !g.fits(items, m.item) {
			break
		}
		if err := m.ctx.Err(); err != nil {
			m.done <- err
		} else {
			members, items = append(members, m), append(items, m.item)
		}
		g.waiting[0] = member[T]{} // or the array would keep it
	}
	if len(members) == 0 {
		g.running--
	}
	return members, items
}

func (g *group[T]) commit(s *Store, items []T) (err error) {
	defer func() { // as net/http would for a request's own goroutine
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), groupTime)
	defer cancel()
	return dialect.Persisting(func() error {
		return s.writing(ctx, func(c conn) error { return g.write(c, slices.Clone(items)) })
	})
}

// groups are the writes that a whole fleet makes all the time.
type groups struct {
	nonces  group[*nonce]
	reports group[*report]
	uploads group[*upload]
}

func (s *Store) startGroups() {
	const linger = 3 * time.Millisecond
	s.nonces = group[*nonce]{write: s.spendAll, fits: nonceFits, lanes: 1, linger: linger}
	s.reports = group[*report]{write: s.storeReports, fits: reportFits, lanes: 1, linger: linger}
	s.uploads = group[*upload]{write: s.storeUploads, fits: uploadFits, lanes: s.db.Lanes}
}

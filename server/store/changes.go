package store

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// wakingAtOnce is how many waiting heartbeats read their orders at a time.
const wakingAtOnce = 2

// announcing is writing for a step that devices must hear of. Raising the counter
// comes first and locks its row, so on any number of servers such steps run one
// at a time, and commit in the order of their numbers.
func (s *Store) announcing(ctx context.Context, step func(conn) error) error {
	// They queue here first, or a morning's sign-ins would each hold a connection while they wait.
	if err := s.watchers.announcer.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.watchers.announcer.Release(1)
	err := s.writing(ctx, func(c conn) error {
		if err := c.exec(`UPDATE server SET changes = changes + 1`); err != nil {
			return err
		}
		return step(c)
	})
	if err == nil {
		_ = s.Notice(ctx) // the step has happened; if this fails, the next look makes up for it
	}
	return err
}

// markChanged is the assignment that has a device woken by the current step.
const markChanged = `changed = (SELECT changes FROM server)`

// markDevicesOf marks the devices of the account keys that meet a condition.
func (c conn) markDevicesOf(condition string, args ...any) error {
	return c.exec(`UPDATE devices SET `+markChanged+
		` WHERE id IN (SELECT device FROM account_keys WHERE `+condition+`)`, args...)
}

// watchers are the heartbeats that wait in this process.
type watchers struct {
	looking           sync.Mutex // guards the next line
	changes, revision int64      // as last seen
	promise           atomic.Pointer[Promise]
	noticed           atomic.Int64 // changes, as soon as waking has begun for them
	turns, announcer  *semaphore.Weighted

	mu      sync.Mutex
	devices map[int64]map[chan struct{}]bool
}

// watch returns a channel that receives when a device's orders may have changed since it was looked up.
func (s *Store) watch(d Device) (changed <-chan struct{}, stop func()) {
	w, signal := &s.watchers, make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.devices == nil {
		w.devices = map[int64]map[chan struct{}]bool{}
	}
	if w.devices[d.row] == nil {
		w.devices[d.row] = map[chan struct{}]bool{}
	}
	if w.devices[d.row][signal] = true; w.noticed.Load() > d.changes {
		signal <- struct{}{}
	}
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.devices[d.row], signal); len(w.devices[d.row]) == 0 {
			delete(w.devices, d.row)
		}
	}
}

// Notice wakes the watchers whom a change concerns, whichever server made it: all
// for a new policy or retention, and otherwise only the marked devices. With nothing
// new, it costs one read of one row.
func (s *Store) Notice(ctx context.Context) error {
	c, w := s.reading(ctx), &s.watchers
	w.looking.Lock()
	defer w.looking.Unlock()
	var changes, revision int64
	err := c.row(`SELECT changes, (`+selectRevision+`) FROM server`).Scan(&changes, &revision)
	if err != nil || changes == w.changes && w.promise.Load() != nil {
		return err
	}
	promise, err := c.promise()
	if err != nil {
		return err
	}
	w.noticed.Store(changes)
	if was := w.promise.Swap(&promise); revision != w.revision || was == nil || *was != promise {
		w.wakeAll()
	} else if err := c.each(w.wakeRow, `SELECT id FROM devices WHERE changed > $1`, w.changes); err != nil {
		return err
	}
	w.changes, w.revision = changes, revision
	return nil
}

func (w *watchers) wakeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, signals := range w.devices {
		wake(signals)
	}
}

func (w *watchers) wakeRow(row scanner) error {
	var device int64
	err := row.Scan(&device)
	w.mu.Lock()
	defer w.mu.Unlock()
	wake(w.devices[device])
	return err
}

func wake(signals map[chan struct{}]bool) {
	for signal := range signals {
		select {
		case signal <- struct{}{}:
		default: // it has yet to take the last one
		}
	}
}

package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"halofy-agent/protocol"
	"halofy-agent/server/site"
)

const (
	// RoomBytes bounds the bodies that are behind one door at once. Each counts as at least leastBody,
	// which makes 1,024 small ones.
	RoomBytes = 128 << 20
	leastBody = RoomBytes / 1024
	// keyShare is how much of the room one key may take, so that none can keep the others out.
	keyShare = protocol.MaxBatchBytes
	// doorWait is how long a small request waits for room. That costs no more than its connection does.
	doorWait = 10 * time.Second
	// Those who are turned away are told to come back returnGap apart, and within lastReturn.
	returnGap  = time.Millisecond
	lastReturn = 2 * time.Minute
)

// door keeps the work on one route bounded when a whole fleet comes at once. Each route has its own,
// so that a backlog of uploads delays no heartbeat and no check of a budget.
type door struct {
	room *semaphore.Weighted

	mu     sync.Mutex
	taken  map[protocol.Key]int64
	booked time.Time // the latest return that anyone has been told of
}

func newDoor() *door {
	return &door{room: semaphore.NewWeighted(RoomBytes), taken: map[protocol.Key]int64{}}
}

// enter admits a request whose body has a limit, or says when to come back. leave may be called twice.
func (d *door) enter(r *http.Request, key protocol.Key, limit int64) (leave func(), err error) {
	size := limit
	if r.ContentLength >= 0 {
		size = min(r.ContentLength, limit)
	}
	size = max(size, leastBody)
	if !d.charge(key, size) {
		return nil, site.Busy{After: time.Second}
	}
	if !d.await(r, size) {
		d.charge(key, -size)
		return nil, site.Busy{After: d.book()}
	}
	return sync.OnceFunc(func() {
		d.room.Release(size)
		d.charge(key, -size)
	}), nil
}

// await does not let an upload wait: its device keeps it anyway, and nobody is held up by it.
func (d *door) await(r *http.Request, size int64) bool {
	if entered := d.room.TryAcquire(size); entered || size > leastBody || r.URL.Path == protocol.EventsPath {
		return entered
	}
	ctx, cancel := context.WithTimeout(r.Context(), doorWait)
	defer cancel()
	return d.room.Acquire(ctx, size) == nil
}

// charge adds to what a key has taken, unless it has its share already.
func (d *door) charge(key protocol.Key, size int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size > 0 && d.taken[key] >= keyShare {
		return false
	}
	if d.taken[key] += size; d.taken[key] == 0 {
		delete(d.taken, key)
	}
	return true
}

// book returns how long it is until the next free turn.
func (d *door) book() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	after := min(max(time.Until(d.booked), 0)+returnGap, lastReturn)
	d.booked = time.Now().Add(after)
	return after
}

package share

import (
	"context"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"

	"halofy-agent/agent/ipc"
)

const (
	// Small is the size of a message that never waits for room. Nearly all are.
	Small = 64 << 10
	// A room holds two of the largest messages, and at most four that are not small.
	roomBytes, roomPlaces = 66 << 20, 4
)

// Room bounds the memory that messages take.
type Room struct{ free *semaphore.Weighted }

func newRoom() Room { return Room{semaphore.NewWeighted(roomBytes)} }

// Take waits for room, for as long as a hook would, and keeps it until leave is first called.
func (r Room) Take(size int) (leave func(), err error) {
	if size <= Small {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), ipc.Patience)
	defer cancel()
	weight := int64(max(size, roomBytes/roomPlaces))
	if err := r.free.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() { r.free.Release(weight) }), nil
}

// Read receives a message once there is room for it. Until then it stays in its sender's memory.
func (r Room) Read(from io.Reader) (m ipc.Message, leave func(), err error) {
	m, err = ipc.ReadIf(from, func(size int) (err error) {
		leave, err = r.Take(size)
		return err
	})
	if err != nil && leave != nil {
		leave()
	}
	return m, leave, err
}

package control

import (
	"context"
	"errors"
	"net"
	"time"

	"halofy-agent/agent/ipc"
	"halofy-agent/agent/share"
)

// patience is how long a companion may take over one call before it is let go.
const patience = 30 * time.Second

// ErrGone means that a companion left before it answered.
var ErrGone = errors.New("the companion went away")

// Companion is an attached companion as the service sees it.
type Companion struct {
	conn    net.Conn
	room    share.Room
	turn    chan struct{} // held from a call until its result
	results chan result
	gone    chan struct{}
}

// result keeps its room until it has been decoded.
type result struct {
	ipc.Message
	leave func()
}

// Welcome accepts the offer of a companion, whose results wait for room. Listen must be called next.
func Welcome(conn net.Conn, room share.Room) *Companion {
	return &Companion{
		conn: conn, room: room, turn: make(chan struct{}, 1), results: make(chan result, 1), gone: make(chan struct{}),
	}
}

// Listen tells the companion that it is attached, and returns when it has left.
// Calls made before then wait their turn.
func (c *Companion) Listen(ready func()) {
	defer close(c.gone)
	c.turn <- struct{}{}
	ready()
	if (ipc.Message{Kind: ipc.KindResult}).Write(c.conn) != nil {
		return
	}
	_, leave, err := c.room.Read(c.conn)
	if err != nil {
		return
	}
	leave()
	_ = c.conn.SetDeadline(time.Time{})
	<-c.turn
	untaken := func() {}
	defer func() { untaken() }()
	for {
		m, leave, err := c.room.Read(c.conn)
		if err != nil {
			return
		}
		select {
		case c.results <- result{m, leave}:
			untaken = leave
		default: // it spoke out of turn
			leave()
			return
		}
	}
}

func (c *Companion) exchange(ctx context.Context, call ipc.Message, take func(ipc.Message) error) error {
	select {
	case c.turn <- struct{}{}:
	case <-c.gone:
		return ErrGone
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-c.turn }()
	// A call is never abandoned while the connection lives, or its result would answer the next one.
	defer time.AfterFunc(patience, func() { _ = c.conn.Close() }).Stop()
	if err := call.Write(c.conn); err != nil {
		return ErrGone
	}
	select {
	case r := <-c.results:
		defer r.leave()
		return take(r.Message)
	case <-c.gone:
		return ErrGone
	}
}

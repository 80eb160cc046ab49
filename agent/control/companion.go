package control

import (
	"context"
	"errors"
	"net"
	"time"

	"halofy-agent/agent/ipc"
)

// patience is how long a companion may take over one call before it is let go.
const patience = 30 * time.Second

// ErrGone means that a companion left before it answered.
var ErrGone = errors.New("the companion went away")

// Companion is an attached companion as the service sees it.
type Companion struct {
	conn    net.Conn
	turn    chan struct{} // held from a call until its result
	results chan ipc.Message
	gone    chan struct{}
}

// Welcome accepts the offer of a companion. Listen must be called next.
func Welcome(conn net.Conn) *Companion {
	return &Companion{
		conn: conn, turn: make(chan struct{}, 1), results: make(chan ipc.Message, 1), gone: make(chan struct{}),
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
	if _, err := ipc.Read(c.conn); err != nil {
		return
	}
	_ = c.conn.SetDeadline(time.Time{})
	<-c.turn
	for {
		result, err := ipc.Read(c.conn)
		if err != nil {
			return
		}
		select {
		case c.results <- result:
		default:
			return // it spoke out of turn
		}
	}
}

func (c *Companion) exchange(ctx context.Context, call ipc.Message) (ipc.Message, error) {
	select {
	case c.turn <- struct{}{}:
	case <-c.gone:
		return ipc.Message{}, ErrGone
	case <-ctx.Done():
		return ipc.Message{}, ctx.Err()
	}
	defer func() { <-c.turn }()
	// A call is never abandoned while the connection lives, or its result would answer the next one.
	defer time.AfterFunc(patience, func() { _ = c.conn.Close() }).Stop()
	if err := call.Write(c.conn); err != nil {
		return ipc.Message{}, ErrGone
	}
	select {
	case result := <-c.results:
		return result, nil
	case <-c.gone:
		return ipc.Message{}, ErrGone
	}
}

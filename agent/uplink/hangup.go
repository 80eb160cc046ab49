package uplink

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// exchange is a transport that can be cut off and replaced, which http.Transport cannot while it is in use.
type exchange struct {
	model   *http.Transport // never used itself
	current atomic.Pointer[lines]
}

// lines is a transport, with its open connections.
type lines struct {
	*http.Transport
	open sync.Map
}

// line leaves the list when it is closed.
type line struct {
	net.Conn
	of *lines
}

func (l *line) Close() error {
	l.of.open.Delete(l)
	return l.Conn.Close()
}

func (e *exchange) RoundTrip(r *http.Request) (*http.Response, error) {
	return e.current.Load().RoundTrip(r)
}

// renew has later requests use new connections, and returns the old ones.
func (e *exchange) renew() *lines {
	next := &lines{Transport: e.model.Clone()}
	next.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := e.model.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		l := &line{conn, next}
		next.open.Store(l, nil)
		return l, nil
	}
	return e.current.Swap(next)
}

// HangUp drops every connection, and so fails the requests under way. The client stays usable.
func (c *Client) HangUp() {
	for l := range c.exchange.renew().open.Range {
		_ = l.(*line).Close()
	}
}

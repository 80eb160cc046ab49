package uplink

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// lines are a client's open connections.
type lines struct{ open sync.Map }

// line leaves the list when it is closed.
type line struct {
	net.Conn
	of *lines
}

func (l *line) Close() error {
	l.of.open.Delete(l)
	return l.Conn.Close()
}

// watch lists every connection that a transport makes from now on.
func (all *lines) watch(transport *http.Transport) {
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		l := &line{conn, all}
		all.open.Store(l, nil)
		return l, nil
	}
}

// HangUp drops every connection, and so fails the requests under way. The client stays usable.
func (c *Client) HangUp() {
	c.Close() // so that the next request is not given an idle one that is yet to be found closed
	for l := range c.lines.open.Range {
		_ = l.(*line).Close()
	}
}

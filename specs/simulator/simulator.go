// Package simulator plays a whole fleet against a server on loopback: its heartbeats
// and uploads, signed as an agent signs them, and an administrator's browser.
//
// It checks every answer, since a refusal is quick. A request is timed from when it
// was due, not from when it was sent, so a server that falls behind cannot hide it.
package simulator

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"halofy-agent/protocol/httpsig"
)

// perSource is how many connections come from one address, well within its ports.
const perSource = 20_000

// Client sends devices' requests to one server.
type Client struct {
	url string
	web http.Client
}

// NewClient returns a client that opens up to some connections, and to nothing but loopback.
func NewClient(url string, connections int) *Client {
	var opened atomic.Int64
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
			return nil, fmt.Errorf("%s is not on loopback, and the simulator loads nothing else", address)
		}
		dialer := net.Dialer{KeepAlive: -1}
		if source := opened.Add(1) / perSource; source > 0 {
			dialer.LocalAddr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(1+source))}
		}
		return dialer.DialContext(ctx, network, address)
	}
	return &Client{url, http.Client{Transport: &http.Transport{
		DialContext: dial, MaxConnsPerHost: connections, MaxIdleConnsPerHost: connections, DisableCompression: true,
		IdleConnTimeout: 5 * time.Second, // before the server hangs up on one that was opened and never used
	}}}
}

// Close closes the connections that are idle.
func (c *Client) Close() { c.web.CloseIdleConnections() }

// Sign returns a request that is ready to send. One with no content is a GET.
func (c *Client) Sign(ctx context.Context, key ed25519.PrivateKey, path string, content any) (*http.Request, error) {
	method, body := http.MethodGet, []byte(nil)
	if content != nil {
		var err error
		if body, err = json.Marshal(content); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return request, httpsig.Sign(request, body, key, time.Now())
}

// Send returns the body of the answer, unless that is a refusal.
func (c *Client) Send(request *http.Request) ([]byte, error) {
	response, err := c.web.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %.300s", request.URL.RequestURI(), response.Status, body)
	}
	if seconds, unsaid := strconv.Atoi(response.Header.Get("Retry-After")); err != nil && unsaid == nil {
		err = busy{err, time.Duration(seconds) * time.Second}
	}
	return body, err
}

// busy is a refusal that says when to come back.
type busy struct {
	error
	after time.Duration
}

// Call signs and sends a request, and decodes the answer unless that is nil. Like an agent, it comes back
// when a busy server tells it to.
func (c *Client) Call(ctx context.Context, key ed25519.PrivateKey, path string, content, answer any) error {
	request, err := c.Sign(ctx, key, path, content)
	if err != nil {
		return err
	}
	body, err := c.Send(request)
	if refusal, ok := errors.AsType[busy](err); ok {
		time.Sleep(refusal.after)
		return c.Call(ctx, key, path, content, answer)
	}
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(body, answer)
}

// Times are how long some requests took.
type Times []time.Duration

// Percentile returns one, in milliseconds.
func (t Times) Percentile(p int) float64 {
	return slices.Sorted(slices.Values(t))[(len(t)-1)*p/100].Seconds() * 1000
}

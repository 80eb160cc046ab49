// Package uplink is the device's client for the server.
//
// It talks to one server, over HTTPS unless that is on loopback, and follows no
// redirect. It holds no key: each call is signed with the one that it is given.
//
// Between a laptop and its server stand proxies and captive portals, so a status
// of 200 proves nothing. An answer counts only when it is whole and has the
// protocol's shape, and Drain removes an event only when the server names it.
// No call is retried here, except once for a wrong clock; callers use Backoff.
package uplink

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/go-resty/resty/v2"

	"halofy-agent/agent/clock"
	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/protocol/input"
)

// Options say how to reach the server.
type Options struct {
	Server string
	CAFile string // PEM certificates to trust beside the system's
	Proxy  string // a URL, which may hold credentials; if empty, HTTPS_PROXY and NO_PROXY apply
}

// Client calls one server. It is safe for concurrent use.
type Client struct {
	server   string
	rest     *resty.Client
	exchange exchange
	heard    atomic.Pointer[clock.Reading] // the server's clock, in its last good answer
	skew     atomic.Pointer[time.Duration] // as last seen
	offset   atomic.Int64                  // the skew that signatures allow for

	now   func() time.Time
	sleep func(context.Context, time.Duration)
}

// New returns a client. It makes no request.
func New(opts Options) (*Client, error) {
	server, err := Normalize(opts.Server)
	if err != nil {
		return nil, err
	}
	transport, err := Transport(opts)
	if err != nil {
		return nil, err
	}
	c := &Client{server: server, now: time.Now, sleep: Sleep}
	c.exchange.model = transport
	c.exchange.renew()
	c.rest = resty.NewWithClient(&http.Client{
		Transport:     &c.exchange,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}).SetHeader("User-Agent", protocol.ClientID+"/"+protocol.Version).SetPreRequestHook(c.sign)
	return c, nil
}

// Transport returns the device's way onto the network, by its proxy and with its certificates.
func Transport(opts Options) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Pings find a connection that died in a laptop's sleep, which every later request would share.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: protocol.MaxWait + patience/2}
	transport.OnProxyConnectResponse = checkTunnel
	if opts.CAFile != "" {
		roots, err := input.Roots(opts.CAFile)
		if errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(opts.CAFile) {
			err = fmt.Errorf("%w; give its full path, since the service runs in a folder of its own", err)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use ca_file: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	if opts.Proxy != "" {
		proxy, err := parseProxy(opts.Proxy)
		if err != nil {
			return nil, err
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	proxy := transport.Proxy
	transport.Proxy = func(r *http.Request) (*url.URL, error) {
		if r.URL.Scheme == "http" { // plain text never leaves the device
			return nil, nil
		}
		return proxy(r)
	}
	return transport, nil
}

// Skew returns the server's clock minus ours, to within a second, and false
// until an answer has told.
func (c *Client) Skew() (time.Duration, bool) {
	if skew := c.skew.Load(); skew != nil {
		return *skew, true
	}
	return 0, false
}

// Now returns the server's time, to within two seconds, and false until an answer has told.
func (c *Client) Now() (time.Time, bool) {
	if heard := c.heard.Load(); heard != nil {
		return heard.Now(), true
	}
	return time.Time{}, false
}

// signing carries a request's key and body to the hook, which is the first to see the final request.
type signing struct {
	key  ed25519.PrivateKey
	body []byte
}

type signingKey struct{}

func (c *Client) sign(_ *resty.Client, r *http.Request) error {
	s, ok := r.Context().Value(signingKey{}).(signing)
	if !ok {
		return nil
	}
	return httpsig.Sign(r, s.body, s.key, c.now().Add(time.Duration(c.offset.Load())))
}

func checkTunnel(_ context.Context, proxy *url.URL, _ *http.Request, answer *http.Response) error {
	switch answer.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return errors.New("the proxy " + proxy.Host + " wants other credentials; check the name and password in proxy")
	}
	return fmt.Errorf("the proxy %s refused with status %d; check that it allows the server",
		proxy.Host, answer.StatusCode)
}

//go:build unix

package tour

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol"
)

// tap passes requests on to a server, and times those that succeed by their route.
type tap struct {
	*httptest.Server
	server atomic.Pointer[string] // its URL
	step   atomic.Pointer[string]
	times  *Times
}

func openTap(ctx context.Context, times *Times) (*tap, error) {
	patterns, err := routes(ctx)
	t, mux := &tap{times: times}, http.NewServeMux()
	for _, pattern := range patterns {
		mux.HandleFunc(pattern, t.pass)
	}
	t.Server = httptest.NewServer(mux)
	return t, err
}

// Close does not wait for the heartbeats that the server is holding.
func (t *tap) Close() {
	t.CloseClientConnections()
	t.Server.Close()
}

// during tells the requests that follow from earlier ones to the same route.
func (t *tap) during(step string) { t.step.Store(&step) }

func (t *tap) pass(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the server refuses one that was cut off
	r.Body = io.NopCloser(bytes.NewReader(body))
	held := r.URL.Path == protocol.HeartbeatPath && gjson.GetBytes(body, "wait").Int() > 0
	name, use, start, succeeded := r.Pattern, *t.step.Load(), time.Now(), false
	switch {
	case r.URL.Path == "/healthz":
		name, use = Floor, ""
	case use == "the console":
		use = r.URL.RawQuery
	}
	to, _ := url.Parse(*t.server.Load())
	proxy := httputil.NewSingleHostReverseProxy(to)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(answer *http.Response) error {
		succeeded = answer.StatusCode < http.StatusBadRequest
		return nil
	}
	if proxy.ServeHTTP(w, r); succeeded && !held {
		t.times.add(name, use, time.Since(start))
	}
}

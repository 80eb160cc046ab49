// Package api answers devices and administrators over HTTP.
//
// A device proves itself by signing each request, and the route says which kind
// of key it must be (signed.go). An administrator sends a bearer token
// (admin.go), and each admin route is declared once (route.go); the console takes
// the same steps without HTTP (call.go). Handlers only decode, bound and encode:
// the rules live in package store, where they run in one transaction with what they guard.
package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"

	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
	"halofy-agent/server/scim"
	"halofy-agent/server/site"
)

// The largest bodies, in bytes. An upload's is protocol.MaxBatchBytes.
const (
	MaxRequest   = 32 << 10
	MaxHeartbeat = 1 << 20
	MaxPublish   = 8 << 20
)

// API is the routes of one server.
type API struct {
	*site.Site
	AdminToken string
	// Running ends when the server shuts down, and every long poll with it.
	Running context.Context

	admins map[string]route // by pattern
}

// routes has the handlers for devices by their pattern.
type routes map[string]handler

// Register adds the routes to mux.
func (a *API) Register(mux *site.Mux) {
	a.admins = map[string]route{}
	for _, feature := range []func() (routes, []route){
		a.fleetRoutes,
		a.peopleRoutes,
		a.accessRoutes,
		a.policyRoutes,
		a.grantRoutes,
		a.spendRoutes,
		a.transparencyRoutes,
		a.contentRoutes,
		a.recordRoutes,
		a.memoryRoutes,
		a.consoleRoutes,
	} {
		devices, admins := feature()
		for pattern, handle := range devices {
			if strings.Contains(pattern, admin.Prefix) {
				panic(pattern + " is in the admin API, and so must be declared as a route with its permission")
			}
			mux.Handle(pattern, a.answering(handle))
		}
		for _, r := range admins {
			a.admins[r.pattern()] = r
			mux.Handle(r.method+" "+admin.Prefix+r.path, a.answering(a.serving(r)))
		}
	}
	mux.Handle(admin.Prefix+"/", a.answering(a.noAdminRoute))
	description := sync.OnceValues(a.describe)
	mux.Handle("GET "+admin.Prefix+"/openapi.json", a.answering(func(*http.Request) (any, error) { return description() }))
	scim.Register(mux, a.Site, a.bearer)
}

// A handler returns what to send as JSON, an archive, or an http.Handler that answers in its place.
type handler func(r *http.Request) (any, error)

// archive is an answer that is a gzipped tar file.
type archive []byte

func (a *API) answering(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		answer, err := handle(r)
		if err != nil {
			status, answer = a.Explain(w, r, err)
		}
		// A device with a wrong clock sets itself by the one that judged its signature.
		w.Header().Set("Date", a.Store.Now().UTC().Format(http.TimeFormat))
		if own, ok := answer.(http.Handler); ok {
			own.ServeHTTP(w, r)
			return
		}
		if data, ok := answer.(archive); ok {
			w.Header().Set("Content-Type", "application/gzip")
			_, _ = w.Write(data) // it fails only if the caller has gone
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(answer) // likewise
	}
}

func (a *API) health(r *http.Request) (any, error) {
	return map[string]string{"status": "ok"}, a.Store.Ping(r.Context())
}

func (a *API) info(*http.Request) (any, error) {
	return protocol.Info{Version: protocol.Version, Time: a.Store.Now().UTC(), Disclosure: a.Disclosure()}, nil
}

func noRoute(*http.Request) (any, error) {
	return nil, admin.Refuse(admin.NotFound, "halofy-server %s has no such route; check the method and the path",
		protocol.Version)
}

// readBody refuses a body that is over the limit as soon as that is known.
func readBody(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength <= limit {
		body, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
		if err != nil {
			return nil, cutOff()
		}
		if int64(len(body)) <= limit {
			return body, nil
		}
	}
	return nil, admin.Refuse(protocol.TooLarge, "the body is %v; send less at once", input.TooLarge(limit))
}

func cutOff() error {
	return admin.Refuse(protocol.InvalidRequest, "the body was cut off; send it again")
}

// decode reads JSON. Unknown fields are ignored, so that a newer agent is served.
func decode[T any](body []byte) (value T, err error) {
	err = decodeInto(body, &value)
	return value, err
}

func decodeInto(body []byte, value any) error {
	if err := json.Unmarshal(body, value); err != nil {
		return admin.Refuse(protocol.InvalidRequest, "the body is not the JSON that this route takes: %.200v", err)
	}
	return nil
}

// Package server wires halofy-server together: package store remembers, package
// api answers devices and halofyctl, package console answers browsers, and
// package relay sends records to other systems.
//
// The data folder holds the master key, the admin token and, unless PostgreSQL is
// used, the database. Servers that have the same three are interchangeable.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"halofy-agent/server/api"
	"halofy-agent/server/console"
	"halofy-agent/server/console/dashboard"
	"halofy-agent/server/metrics"
	"halofy-agent/server/relay"
	"halofy-agent/server/site"
	"halofy-agent/server/sso"
	"halofy-agent/server/store"
)

// readyWithin is how soon the database must answer for a server to be ready.
const readyWithin = 2 * time.Second

// Config is the settings of a Server.
type Config struct {
	store.Config
	URL          string // the public address, with no path
	Organization string
	BehindProxy  bool
	TimeZone     string // empty to keep the one in the database, which starts as UTC
	SSO          sso.Config
	Log          *slog.Logger
}

// Server is an open server, which does not listen by itself.
type Server struct {
	mux      *site.Mux
	measured http.Handler // mux, with metrics
	store    *store.Store
	lock     *flock.Flock
	relay    *relay.Relay
	metrics  *metrics.Metrics
	leaving  atomic.Bool
	stop     context.CancelFunc
	chores   sync.WaitGroup
}

// New opens the data folder and the database. When ctx ends, so do all long
// polls; other requests are served until Close.
func New(ctx context.Context, config Config) (*Server, error) {
	provider, err := sso.New(config.SSO, config.URL, config.Log)
	if err != nil {
		return nil, err
	}
	lock, err := claimData(config.Dir)
	if err != nil {
		return nil, err
	}
	db, token, err := openData(ctx, config.Config, config.Log)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	s := &Server{
		mux: new(site.Mux), store: db, lock: lock, stop: stop,
		relay: relay.New(db, config.Log, config.URL), metrics: metrics.New(db),
	}
	s.measured = s.metrics.Measure(s.mux)
	if err := s.catchUp(ctx, config); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	shared := &site.Site{
		Store: db, Log: config.Log, URL: config.URL, Organization: config.Organization, BehindProxy: config.BehindProxy,
		Provider: provider,
	}
	routes := &api.API{Site: shared, AdminToken: token, Running: ctx}
	routes.Register(s.mux)
	if err := errors.Join(console.Register(s.mux, shared), dashboard.Register(ctx, s.mux, routes)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.mux.Handle("GET /readyz", http.HandlerFunc(s.ready))
	s.startChores(ctx, config.Log)
	return s, nil
}

// catchUp brings the database into line with this server before anything is served from it.
func (s *Server) catchUp(ctx context.Context, config Config) error {
	if err := s.store.StartAccounting(ctx, config.TimeZone); err != nil {
		return err
	}
	if repeated, err := s.store.RepeatRestrictions(ctx); err != nil {
		return err
	} else if repeated {
		config.Log.Warn("the database is an earlier one, so later holds and revocations were repeated")
	}
	erased, err := s.store.RepeatErasures(ctx)
	if erased > 0 {
		config.Log.Warn("the database is from before an erasure, which was repeated", "people", erased)
	}
	return err
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.measured.ServeHTTP(w, r)
}

// Routes lists the patterns of what it answers.
func (s *Server) Routes() []string { return s.mux.Patterns }

// Metrics answers Prometheus. It asks for no credential, and so is not among the server's routes.
func (s *Server) Metrics() http.Handler { return s.metrics }

// Leave has /readyz tell load balancers to send no more here.
func (s *Server) Leave() { s.leaving.Store(true) }

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyWithin)
	defer cancel()
	switch {
	case s.leaving.Load():
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
	case s.store.Ping(ctx) != nil:
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ready")
	}
}

// Close closes the database.
func (s *Server) Close() error {
	s.stop()
	s.chores.Wait()
	s.relay.Wait()
	return errors.Join(s.store.Close(), s.lock.Close())
}

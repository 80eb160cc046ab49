// Package server wires halofy-server together: package store remembers, package
// api answers devices and halofyctl, and package console answers browsers.
//
// The data folder holds the master key, the admin token and, unless PostgreSQL is
// used, the database. Servers that have the same three are interchangeable.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"halofy-agent/server/api"
	"halofy-agent/server/console"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

const (
	// noticeEvery is how soon a change that another server made reaches waiting devices.
	noticeEvery = 500 * time.Millisecond
	sweepEvery  = time.Minute
)

// Config is the settings of a Server.
type Config struct {
	store.Config
	URL          string // the public address, with no path
	Organization string
	BehindProxy  bool
	TimeZone     string // empty to keep the one in the database, which starts as UTC
	Log          *slog.Logger
}

// Server is an open server, which does not listen by itself.
type Server struct {
	mux    *http.ServeMux
	store  *store.Store
	stop   context.CancelFunc
	chores sync.WaitGroup
}

// New opens the data folder and the database. When ctx ends, so do all long
// polls; other requests are served until Close.
func New(ctx context.Context, config Config) (*Server, error) {
	db, token, err := openData(ctx, config.Config, config.Log)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(db.StartAccounting(ctx, config.TimeZone), db.Notice(ctx)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	s := &Server{mux: http.NewServeMux(), store: db, stop: stop}
	shared := &site.Site{
		Store: db, Log: config.Log, URL: config.URL, Organization: config.Organization, BehindProxy: config.BehindProxy,
	}
	(&api.API{Site: shared, AdminToken: token, Stopping: ctx.Done()}).Register(s.mux)
	if err := console.Register(s.mux, shared); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.chores.Go(func() { repeat(ctx, config.Log.With("chore", "look for changes"), noticeEvery, db.Notice) })
	s.chores.Go(func() { repeat(ctx, config.Log.With("chore", "end raises"), noticeEvery, db.ExpireRaises) })
	s.chores.Go(func() {
		// This follows a release with new prices, and finishes a change of price that was cut short.
		repeat(ctx, config.Log.With("chore", "price earlier usage"), sweepEvery, func(ctx context.Context) error {
			_, err := db.PriceUnpriced(ctx)
			return err
		})
	})
	s.chores.Go(func() {
		repeat(ctx, config.Log.With("chore", "delete what has expired"), sweepEvery, func(ctx context.Context) error {
			deleted, err := db.Sweep(ctx)
			if deleted > 0 {
				config.Log.Info("deleted content past its retention", "events", deleted)
			}
			return err
		})
	})
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.mux.ServeHTTP(w, r)
}

// Close closes the database.
func (s *Server) Close() error {
	s.stop()
	s.chores.Wait()
	return s.store.Close()
}

// repeat does a chore until ctx ends. A run of failures is logged once.
func repeat(ctx context.Context, log *slog.Logger, every time.Duration, chore func(context.Context) error) {
	for failing := false; ; {
		err := chore(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Error("a chore failed, and will be retried", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
	}
}

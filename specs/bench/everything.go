//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"halofy-agent/server/store"
	"halofy-agent/specs/bench/tour"
	"halofy-agent/specs/fleet"
	"halofy-agent/specs/rig"
)

// scale is how much there is for a tour to work on.
type scale struct {
	title         string
	seeded        fleet.Size
	copies, files int
	rules         int
	onPostgreSQL  bool
}

// everything times each command and each route, in a small company and in a large one.
func (b *bench) everything() error {
	ctx := context.Background()
	large := fleet.Size{Devices: 100, Conversations: 360, Days: 30}
	var tours []*tour.Tour
	var commands, routes []column
	for _, s := range []scale{
		{"small", fleet.Size{Devices: 10, Conversations: 10, Days: 30}, 1, 1, 1, false},
		{"large", large, b.copies, 30, policyRules, false},
		{"large, PostgreSQL", large, b.copies, 30, policyRules, true},
	} {
		database, err := b.newDatabase()
		if err != nil {
			return err
		} else if s.onPostgreSQL && database == "" {
			continue
		}
		t, err := b.takeTour(ctx, s, database)
		if err != nil {
			return fmt.Errorf("%s: %w", s.title, err)
		}
		tours = append(tours, t)
		commands = append(commands, column{s.title, t.Commands.Medians()})
		routes = append(routes, column{s.title, t.Routes.Medians()})
	}
	b.worstFirst("commands", "an empty Go program", commands...)
	b.worstFirst("routes and pages", "GET /healthz", routes...)
	return tour.Missed(ctx, tours...)
}

func (b *bench) takeTour(ctx context.Context, s scale, database string) (t *tour.Tour, err error) {
	dir := filepath.Join(b.device.Dir, "tour")
	defer os.RemoveAll(dir)
	t = &tour.Tour{
		Server: &rig.Server{Programs: b.server.Programs, Dir: filepath.Join(dir, "server")},
		Device: &rig.Device{Programs: b.server.Programs, Dir: dir}, Floor: b.floor, Spare: database,
	}
	if s.onPostgreSQL {
		t.Database, t.Spare = database, ""
	}
	policy := variedRules(s.rules)
	maps.Copy(policy, rig.NoDestroy())
	config := store.Config{Dir: t.Server.Data(), Database: t.Database}
	if err := errors.Join(os.MkdirAll(config.Dir, 0o700), t.Inputs(policy, s.files), layOutHosts(t.Device)); err != nil {
		return nil, err
	}
	if t.Fleet, err = fleet.Seed(ctx, config, s.seeded); err != nil {
		return nil, err
	}
	t.Fleet.WholeAudit = true
	if err := t.Fleet.Multiply(ctx, config, s.copies); err != nil {
		return nil, err
	}
	return t, t.Take(ctx)
}

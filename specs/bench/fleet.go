//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"halofy-agent/server/store"
	"halofy-agent/specs/fleet"
	"halofy-agent/specs/rig"
)

const (
	// The fleet of the targets. A smaller one has as many events, and as many heartbeats a second, for each device.
	fullFleet, fullArchive = 60_000, 5_000_000
	// seededDevices are made as the product makes them, and the rest are copies.
	seededDevices = 600
)

// company is a fleet with its server, on one database.
type company struct {
	*fleet.Fleet
	name     string
	database string
	server   *rig.Server
}

// fleet loads a server on each database with a whole company. The server, the database
// and the simulator share the cores, and every commit is synced.
func (b *bench) fleet() error {
	ctx := context.Background()
	companies := []*company{{name: "SQLite"}}
	if url, err := b.newDatabase(); err != nil {
		return err
	} else if url != "" {
		companies = append(companies, &company{name: "PostgreSQL", database: url})
	}
	var seeding errgroup.Group
	start := time.Now()
	for _, c := range companies {
		c.server = &rig.Server{
			Programs: b.server.Programs, Dir: filepath.Join(b.server.Dir, c.name), Args: []string{"--database", c.database},
		}
		seeding.Go(func() error { return c.seed(ctx, b.devices) })
	}
	if err := seeding.Wait(); err != nil {
		return err
	}
	syscall.Sync() // or the disk would be busy with all that during the first figures
	fmt.Println("\nThe fleet was seeded in", seconds(time.Since(start)))
	for _, c := range companies {
		if err := c.load(ctx); err != nil {
			return fmt.Errorf("on %s: %w", c.name, err)
		}
	}
	return nil
}

func (c *company) config() store.Config {
	return store.Config{Dir: c.server.Data(), Database: c.database}
}

func (c *company) seed(ctx context.Context, devices int) (err error) {
	const perConversation = 23 // events, at least, on average
	config := c.config()
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return err
	}
	if c.Fleet, err = fleet.Seed(ctx, config, fleet.Size{
		Devices: seededDevices, Conversations: fullArchive * seededDevices / fullFleet / perConversation, Days: 30,
	}); err != nil {
		return err
	}
	return c.Multiply(ctx, config, max(devices/seededDevices, 1))
}

func (c *company) load(ctx context.Context) error {
	defer c.server.Stop()
	db, err := store.Open(ctx, c.config())
	if err != nil {
		return err
	}
	size, err := db.Gauges(ctx)
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	fmt.Printf("\n%-74s target\n", fmt.Sprintf("%d devices and %d events, on %s", size.Devices, size.LastEvent, c.name))
	for _, part := range []func(context.Context) error{c.browse, c.beat, c.upload} {
		c.server.Stop() // each starts with the memory of a new server
		if err := c.server.Start(); err != nil {
			return err
		}
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

func figure(name, value, target string) { fmt.Printf("%-58.58s %14s  %s\n", name, value, target) }

func milliseconds(n float64) string { return fmt.Sprintf("%.1f ms", n) }

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

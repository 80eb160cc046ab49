package companion

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"halofy-agent/agent/ipc"
	"halofy-agent/agent/rest"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol/durable"
)

const (
	// glance is how often the account's hooks and spool are looked at.
	glance = 5 * time.Second
	// retend is how often the hooks are planned anew although no watched file has changed.
	retend = time.Minute
	// resurvey is how often hosts are looked for.
	resurvey = 5 * time.Minute
	// idle is how long a companion stays with nothing to do.
	idle = 10 * time.Minute
)

// Reside runs the account's one resident companion. If there is one already, it returns.
func (c *Companion) Reside(ctx context.Context, untilIdle bool) error {
	c.untilIdle = untilIdle
	place := c.service.Place
	lock, err := Lock(place)
	// The one that has it may be about to leave, because its service has just restarted.
	for tries := 0; lock == nil && err == nil && tries < 40; tries++ {
		uplink.Sleep(ctx, 50*time.Millisecond)
		lock, err = Lock(place)
	}
	if lock == nil {
		return err
	}
	defer lock.Close()
	durable.Sweep(place.Own())
	path := ipc.Sibling("halofy-agent")
	program, _ := os.Stat(path)

	c.lastCall.Store(time.Now().Unix())
	for ctx.Err() == nil && !c.idle() {
		if detached, err := c.Attach(ctx); err == nil {
			go c.keepDelivering(ctx, detached)
			c.work(ctx, detached)
		}
		// One that runs as the account starts its own companion again. On Windows,
		// waiting would keep an upgrade from replacing the program.
		now, err := os.Stat(path)
		if !place.Managed() || err != nil || runtime.GOOS == "windows" {
			break
		}
		if !os.SameFile(program, now) { // the service went for an upgrade
			return syscall.Exec(path, os.Args, os.Environ())
		}
		uplink.Sleep(ctx, time.Second)
	}
	return nil
}

// Lock claims the place of the resident companion, or returns nil if it is taken.
func Lock(place ipc.Place) (*flock.Flock, error) {
	if err := os.MkdirAll(place.Own(), 0o700); err != nil {
		return nil, err
	}
	hostname, _ := os.Hostname() // a home may be shared by several devices
	lock := flock.New(filepath.Join(place.Own(), "companion-"+hostname+".lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return lock, nil
}

// work looks after the account until the service leaves, or there is nothing to do.
// Whatever fails here shows in doctor, and is tried again.
func (c *Companion) work(ctx context.Context, detached <-chan struct{}) {
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	var surveyed, due time.Time
	var watched []string
	var seen string
	var sleeper rest.Sleeper
	for {
		_ = errors.Join(c.ReportHold(ctx), c.HandOver(ctx))
		tended := c.tended
		// The stamps are from before the work, so that a change during it is not missed.
		if now := stamps(watched); now != seen || time.Now().After(due) {
			tended, _ = c.Adapters.Tend(ctx)
			watched, seen, due = c.Adapters.Watched(), now, time.Now().Add(retend)
		}
		if !maps.Equal(tended, c.tended) || time.Since(surveyed) >= resurvey {
			_, _ = c.Survey(ctx) // a host that this finds is connected at the next glance
			_ = c.Probe(ctx)
			surveyed, c.tended, due = time.Now(), tended, time.Time{}
		}
		select {
		case <-detached:
			return
		case <-ticker.C:
		}
		if c.idle() {
			return
		}
		sleeper.Glance(c.records.Load() + c.passes.Load() + surveyed.Unix())
	}
}

func (c *Companion) idle() bool {
	return c.untilIdle && len(c.tended) == 0 && time.Since(time.Unix(c.lastCall.Load(), 0)) > idle
}

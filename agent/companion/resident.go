package companion

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
)

const (
	// glance is how often the account's hooks and spool are looked at.
	glance = 5 * time.Second
	// resurvey is how often hosts are looked for.
	resurvey = 5 * time.Minute
	// idle is how long a companion stays with nothing to do.
	idle = 10 * time.Minute
)

// Reside runs the account's one resident companion. If there is one already, it
// returns at once.
func (c *Companion) Reside(ctx context.Context) error {
	place := c.service.Place
	lock, err := Lock(place)
	if lock == nil {
		return err
	}
	defer lock.Close()
	program, _ := os.Stat(ipc.Sibling("halofy-agent"))

	c.lastCall.Store(time.Now().Unix())
	for ctx.Err() == nil && !c.idle() {
		if detached, err := c.Attach(ctx); err == nil && c.work(ctx, detached) {
			return nil
		}
		// The service has gone. One that runs as the account starts its own companion again.
		now, err := os.Stat(ipc.Sibling("halofy-agent"))
		switch {
		case !place.Managed() || err != nil:
			return nil
		case !os.SameFile(program, now): // it went for an upgrade
			_ = lock.Close()
			return place.Launch("companion")
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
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

// work looks after the account until the service leaves, or it is time to leave.
// Whatever fails here shows in doctor, and is tried again at the next glance.
func (c *Companion) work(ctx context.Context, detached <-chan struct{}) (finished bool) {
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	var surveyed time.Time
	var before map[string]hosts.Setup
	for {
		_ = c.HandOver(ctx)
		tended, _ := c.Adapters.Tend(ctx)
		if !maps.Equal(tended, before) || time.Since(surveyed) >= resurvey {
			_, _ = c.Survey(ctx)
			surveyed, before = time.Now(), tended
			debug.FreeOSMemory()
		}
		if len(tended) == 0 && c.idle() {
			return true
		}
		select {
		case <-detached:
			return false
		case <-ticker.C:
		}
	}
}

func (c *Companion) idle() bool { return time.Since(time.Unix(c.lastCall.Load(), 0)) > idle }

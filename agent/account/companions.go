package account

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"halofy-agent/agent/control"
)

const (
	// startup is how long a summoned companion is waited for.
	startup = 3 * time.Second
	// resummon is how long after that it is summoned again.
	resummon = 15 * time.Second
)

// companions are an account's attached companions. There is one that stays, and
// a command such as sync attaches as another for as long as it runs.
type companions struct {
	mu       sync.Mutex
	attached []*control.Companion
	summoned time.Time
	arrival  chan struct{} // closed when one attaches after a summons
}

// Attach serves a companion until it leaves.
func (a *Account) Attach(conn net.Conn) {
	c, companion := &a.companions, control.Welcome(conn, a.Share.Results)
	companion.Listen(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.attached, c.summoned = append(c.attached, companion), time.Time{}
		if c.arrival != nil {
			close(c.arrival)
			c.arrival = nil
		}
		a.toRead.raise()
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.attached = slices.DeleteFunc(c.attached, func(other *control.Companion) bool { return other == companion })
}

// Summon reports whether the caller should start a companion.
func (a *Account) Summon() bool { return a.companions.summon() }

func (c *companions) summon() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.attached) > 0 || time.Since(c.summoned) < resummon {
		return false
	}
	c.summoned = time.Now()
	if c.arrival == nil {
		c.arrival = make(chan struct{})
	}
	return true
}

// newest returns the companion to use, or nil.
func (c *companions) newest() *control.Companion {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.attached) == 0 {
		return nil
	}
	return c.attached[len(c.attached)-1]
}

// await is newest, but gives one that was just summoned the time to start.
func (c *companions) await(ctx context.Context) *control.Companion {
	c.mu.Lock()
	arrival, deadline := c.arrival, c.summoned.Add(startup)
	c.mu.Unlock()
	if arrival != nil {
		signal(arrival).wait(ctx, time.After(time.Until(deadline)))
	}
	return c.newest()
}

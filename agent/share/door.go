package share

import (
	"io"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// An account's coding agents make a few requests a second. At this pace a flood takes a tenth of a core.
	perSecond, burst = 200, 1000
	// linger is how long a connection that is one too many stays open, unread, or its program would be back at once.
	linger = time.Second
)

// NewPace returns what an account's requests wait for. One that has the service to itself waits for nothing.
func NewPace(alone bool) *rate.Limiter {
	if alone {
		return rate.NewLimiter(rate.Inf, 0)
	}
	return rate.NewLimiter(perSecond, burst)
}

// Door bounds the connections that each account has open.
type Door struct {
	// Limit is how many are served. Twice as many again may linger.
	Limit int
	// Flooded, if set, hears of an account that has more still.
	Flooded func(account string)
	// Explain, if set, has the last word on a connection that has lingered.
	Explain func(io.Writer) error

	mu                sync.Mutex
	served, lingering map[string]int
	refused           sync.Map // by account, when it last had one too many
}

// Enter lets a connection in, until leave is first called. Or it returns nil, and sees to closing it.
func (d *Door) Enter(account string, conn io.WriteCloser) (leave func()) {
	if leave = d.count(&d.served, account, d.Limit); leave != nil {
		return leave
	}
	d.refused.Store(account, time.Now())
	if gone := d.count(&d.lingering, account, 2*d.Limit); gone != nil {
		time.AfterFunc(linger, func() {
			if d.Explain != nil {
				_ = d.Explain(conn)
			}
			_ = conn.Close()
			gone()
		})
		return nil
	}
	if d.Flooded != nil {
		d.Flooded(account)
	}
	_ = conn.Close()
	return nil
}

// Refusing reports whether an account was turned away so lately that a Bar may have kept it out since.
func (d *Door) Refusing(account string) bool {
	last, ever := d.refused.Load(account)
	return ever && time.Since(last.(time.Time)) < sentence+linger
}

func (d *Door) count(open *map[string]int, account string, limit int) (undo func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if (*open)[account] >= limit {
		return nil
	}
	if *open == nil {
		*open = map[string]int{}
	}
	(*open)[account]++
	return sync.OnceFunc(func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if (*open)[account]--; (*open)[account] == 0 {
			delete(*open, account)
		}
	})
}

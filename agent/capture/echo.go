package capture

import (
	"sync"
	"time"

	"halofy-agent/agent/gate"
)

// Echoes recognizes an event that arrives twice, because its host ran both the
// machine-wide hook and the account's. Two like events by one entry stay two.
type Echoes struct {
	mu     sync.Mutex
	recent [64]heard
	next   int
}

type heard struct {
	gate.Echo
	time time.Time
}

// Repeats reports whether c is the second arrival of its event.
func (e *Echoes) Repeats(c *gate.Capture) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range e.recent {
		first := &e.recent[i]
		if first.Echoes(c.Echo) && c.Time.Sub(first.time).Abs() < gate.EchoWindow {
			*first = heard{}
			return true
		}
	}
	e.recent[e.next] = heard{c.Echo, c.Time}
	e.next = (e.next + 1) % len(e.recent)
	return false
}

// Package clock tells how much time has passed, whatever the device's clock was set to meanwhile.
//
// The wall clock jumps, and Go's monotonic clock stands still while a laptop sleeps. The time
// since boot does neither. It has whole seconds, and knows nothing of time spent switched off.
package clock

import (
	"time"

	"github.com/shirou/gopsutil/v3/host"
)

// uptime is zero if the OS does not tell, and then no time seems to pass.
func uptime() time.Duration {
	seconds, _ := host.Uptime()
	return time.Duration(seconds) * time.Second
}

// Reading is what some clock showed at one moment of this process's life.
type Reading struct {
	shown time.Time
	at    time.Duration
}

// Read notes what a clock shows now.
func Read(shown time.Time) *Reading { return &Reading{shown.Round(0), uptime()} }

// Now returns what that clock would show now, to within a second, had nobody set it.
func (r *Reading) Now() time.Time { return r.shown.Add(uptime() - r.at) }

// Timer runs out after a length of time, and never sooner. It may be stored.
type Timer struct {
	Began  time.Duration `json:"began"` // after the boot of that time
	Length time.Duration `json:"length"`
}

// Start returns a timer that runs from now.
func Start(length time.Duration) Timer { return Timer{uptime(), length} }

// Left returns the most time that can be left. After a restart of the device that is more than there is.
func (t Timer) Left() time.Duration {
	passed := uptime()
	if passed >= t.Began { // otherwise this boot came after it began
		passed -= t.Began
	}
	return t.Length - max(passed-time.Second, 0)
}

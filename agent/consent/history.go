// Package consent remembers what a person allowed, and when.
//
// Transcripts are read after the fact, and a resumed session brings its past
// along. So it is not enough to know what is allowed now: each record is judged
// by its own time, against the History. That is what keeps anything said during
// a pause, or before sign-in, from being sent later.
package consent

import (
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// maxPeriods bounds a History. What lies before its first period is not allowed.
const maxPeriods = 1000

// Choice is what a person allows at one time.
type Choice struct {
	protocol.Consent
	Paused bool `json:"paused,omitempty"`
	// Until is when the pause ends by itself, if it does.
	Until time.Time `json:"until,omitzero"`
	// Outdated means that the server's disclosure has widened: a pause that only a new sign-in ends.
	Outdated bool `json:"outdated,omitempty"`
	// Off lists the hosts that the person has uninstalled: a pause for those alone.
	Off []string `json:"off,omitempty"`
	// Metered means that a budget applies, so that token counts go on through a pause.
	Metered bool `json:"metered,omitempty"`
}

// Period is a Choice that held from a time until the next Period.
type Period struct {
	Choice
	From time.Time `json:"from"`
	// Readings are those of the clock during a pause; see Witness.
	Readings []Span `json:"readings,omitempty"`
}

// History is a person's periods in one account, oldest first.
type History []Period

// Now returns the period in force.
func (h History) Now() Period {
	if len(h) == 0 {
		return Period{}
	}
	return h[len(h)-1]
}

// At returns the period that held at t.
func (h History) At(t time.Time) (then Period) {
	for _, p := range slices.Backward(h) {
		if !p.From.After(t) {
			then = p
			break
		}
	}
	if pause, found := h.strayed(t, t); found {
		return then.under(pause)
	}
	return then
}

// With returns a copy of h in which c holds from now on.
func (h History) With(c Choice, now time.Time) History {
	// Hosts write times in whole milliseconds, rounded down. Rounding the same way
	// keeps a record from just after the change on the right side of it.
	from := now.Truncate(time.Millisecond)
	if last := h.Now().From; from.Before(last) { // the clock was set back
		from = last
	}
	kept := h[max(0, len(h)+1-maxPeriods):]
	h = append(slices.Clone(kept), Period{Choice: c, From: from})
	if len(kept) > 0 {
		h.settle(len(kept) - 1)
	}
	return h
}

// Unbroken reports whether the whole of e, content included, was allowed at every
// moment from since until its own time. The zero time stands for an unknown beginning.
func (h History) Unbroken(e *event.Event, since time.Time) bool {
	if pause, found := h.strayed(since, e.Time); found && pause.excludes(e) {
		return false
	}
	for _, p := range slices.Backward(h) {
		switch {
		case p.From.After(e.Time):
		case p.excludes(e) || !p.Permits(e) || (e.Content != nil && !p.Shares(e)):
			return false
		case !p.From.After(since):
			return true
		}
	}
	return false
}

// Paused returns h with a pause from a time on.
func (h History) Paused(since time.Time) History {
	choice := h.Now().Choice
	if len(h) == 0 || choice.Paused {
		return h
	}
	choice.Paused = true
	return h.With(choice, since)
}

// Suspended reports whether c sets its consent aside for the host.
func (c Choice) Suspended(host string) bool {
	return c.Paused || c.Outdated || slices.Contains(c.Off, host)
}

func (c Choice) excludes(e *event.Event) bool {
	counts := e.Type == event.Usage || (e.Missing != nil && e.Missing.Of == event.Usage)
	return c.Suspended(e.Host) && (!c.Metered || !counts)
}

// Names reports whether c's consent names the host.
func (c Choice) Names(host string) bool { return slices.Contains(c.Hosts, host) }

// Captures reports whether anything of the host's conversations is recorded under
// c, if only token counts.
func (c Choice) Captures(host string) bool {
	if c.Metered && c.Covers(host, event.TokenUsage) {
		return true
	}
	return !c.Suspended(host) && c.Permits(&event.Event{Host: host, Type: event.SessionStart})
}

package consent

import (
	"slices"
	"time"
)

// A clock that is changed during a pause stamps records with times outside it. So a
// pause notes what the clock read while hosts were at work, and readings that turn
// out to lie outside it stay paused too.

const (
	// reach is how far a transcript's record may be from the nearest reading.
	reach    = 10 * time.Minute
	maxSpans = 100
)

// Span is a run of readings of the clock, each within reach of another.
type Span struct {
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}

func (s Span) meets(from, until time.Time) bool {
	return !until.Before(s.First.Add(-reach)) && !from.After(s.Last.Add(reach))
}

// Pauses reports whether c sets its consent aside for any host.
func (c Choice) Pauses() bool { return c.Paused || c.Outdated || len(c.Off) > 0 }

// Witness returns a copy of h whose latest pause knows that the clock read t during
// it. It also reports whether that changes what is allowed.
func (h History) Witness(t time.Time) (_ History, stray bool) {
	t = t.Truncate(time.Millisecond)
	for i, p := range slices.Backward(h) {
		if !p.Pauses() || i > 0 && h[i-1].Suspended("") && t.Before(p.From) { // one pause can be several periods
			continue
		}
		spans := slices.Clone(p.Readings)
		at := slices.IndexFunc(spans, func(s Span) bool { return s.meets(t, t) })
		if at < 0 {
			if len(spans) < maxSpans {
				spans = append(spans, Span{t, t})
			}
			at = len(spans) - 1
		}
		ends := []time.Time{spans[at].First, spans[at].Last, t}
		spans[at] = Span{slices.MinFunc(ends, time.Time.Compare), slices.MaxFunc(ends, time.Time.Compare)}
		h = slices.Clone(h)
		h[i].Readings = spans
		return h, h.outside(i, Span{t, t})
	}
	return h, false
}

func (h History) outside(period int, s Span) bool {
	return s.First.Before(h[period].From) || period+1 < len(h) && s.Last.After(h[period+1].From)
}

// strayed returns, as one, the pauses during which the clock may have read a time from one to another.
func (h History) strayed(from, until time.Time) (pause Period, found bool) {
	for i := range h {
		if slices.ContainsFunc(h[i].Readings, func(s Span) bool { return h.outside(i, s) && s.meets(from, until) }) {
			pause, found = pause.under(h[i]), true
		}
	}
	return pause, found
}

// under returns p, less what a pause sets aside. It never allows more than p does.
func (p Period) under(pause Period) Period {
	if !p.Pauses() {
		p.From, p.Metered = pause.From, true
	}
	p.Paused, p.Outdated = p.Paused || pause.Paused, p.Outdated || pause.Outdated
	p.Off, p.Metered = slices.Concat(p.Off, pause.Off), p.Metered && pause.Metered
	return p
}

// settle forgets the readings that lie within a period that has ended.
func (h History) settle(period int) {
	h[period].Readings = slices.DeleteFunc(slices.Clone(h[period].Readings), func(s Span) bool {
		return !h.outside(period, s)
	})
}

package consent

import (
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Outdate returns h with every consent to an earlier disclosure than d set aside, from when d took its place.
// A device may hear of that late. It also reports whether it is news.
func (h History) Outdate(d protocol.Disclosure, now time.Time) (_ History, changed bool) {
	if len(h) == 0 || h.Now().Outdated || h.Now().Disclosure >= d.Version {
		return h, false
	}
	since := now.Truncate(time.Millisecond)
	if !d.Since.IsZero() && d.Since.Before(since) {
		since = d.Since.Truncate(time.Millisecond)
	}
	first := slices.IndexFunc(h, func(p Period) bool { return p.From.After(since) })
	if first < 0 {
		first = len(h)
	}
	if h = slices.Clone(h); first > 0 {
		h = slices.Insert(h, first, Period{Choice: h[first-1].Choice, From: since})
	}
	for i := first; i < len(h); i++ {
		h[i].Outdated = true
	}
	return h, true
}

// Stands reports whether an event that was queued may still be sent, and takes from it what may not.
func (h History) Stands(e *event.Event) bool {
	then := h.At(e.Time)
	return (!then.Outdated || !then.excludes(e)) && Filter(h.Now().Consent, e)
}

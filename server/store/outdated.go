package store

import (
	"context"
	"errors"
	"time"

	"halofy-agent/protocol/event"
)

// ErrOutdated is why nothing new is taken under a consent to an earlier disclosure.
var ErrOutdated = errors.New("the disclosure has changed since this consent; run `halofy-agent login` to see it")

// Lapse says what an account may still send, now that the disclosure may have widened. A device that
// has not heard of that yet goes on collecting, so the server must be the one to refuse.
type Lapse struct {
	since   time.Time // zero if the consent is to the current disclosure
	metered bool
}

// Lapse reads the database only for an account whose consent is outdated.
func (s *Store) Lapse(ctx context.Context, a Account) (lapse Lapse, err error) {
	if a.Consent.Disclosure >= s.Promise().Disclosure {
		return lapse, nil
	}
	c := s.reading(ctx)
	if err := c.row(`SELECT min(since) FROM disclosures WHERE version > $1`, a.Consent.Disclosure).
		Scan(instant{&lapse.since}); err != nil {
		return lapse, err
	}
	limits, err := c.limitsOf(a.person, a.Person.Email, a.Person.Team)
	lapse.metered = len(limits) > 0
	return lapse, err
}

// Covers reports whether the consent still held at a time.
func (l Lapse) Covers(t time.Time) bool { return l.since.IsZero() || t.Before(l.since) }

// Admits is Covers for an event. As in a pause, gaps go on, and so do token counts under a budget.
func (l Lapse) Admits(e *event.Event) bool {
	return l.Covers(e.Time) || e.Type == event.Gap || e.Type == event.Usage && l.metered
}

package account

import (
	"context"
	"time"
)

const (
	// aftermath is how long after a hook, or after the service's start, a companion may still have work from it.
	aftermath = time.Minute
	// lately is how recently an account must have been at work, to be thought to have worked during an outage.
	lately = 24 * time.Hour
)

// Recall starts a companion if there is none, and one may have ended with a transcript unread or a spool not
// handed over. The next hook would do that, but the last of the day has no next. uptime is the service's.
func (a *Account) Recall(ctx context.Context, uptime time.Duration) {
	now := a.standing.Load()
	if now.recorder == nil {
		return
	}
	var latest time.Time
	for _, heard := range a.activity.peek() {
		if heard.LastHook.After(latest) {
			latest = heard.LastHook
		}
	}
	// A crash loses the time of the latest hooks, which for an account that has just signed in is all of them.
	active := time.Since(latest) < lately || time.Since(now.subject.Consent.Now().From) < lately
	if (time.Since(latest) < aftermath || uptime < aftermath && active) && a.companions.summon() {
		a.startCompanion(ctx)
	}
}

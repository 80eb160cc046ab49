package account

import (
	"context"
	"time"
)

// pauseGlance bounds the wait for a pause's end, because a timer stands still while the device sleeps.
const pauseGlance = 10 * time.Second

// keepResuming ends a pause when its time is up.
func (a *Account) keepResuming(ctx context.Context) {
	for due := time.After(0); a.toResume.wait(ctx, due); {
		a.resumeIfDue()
		if due = nil; !a.standing.Load().subject.Consent.Now().Until.IsZero() {
			due = time.After(min(time.Until(a.standing.Load().subject.Consent.Now().Until), pauseGlance))
		}
	}
}

// resumeIfDue resumes from now on. If the service was down at the time, the pause has lasted longer.
func (a *Account) resumeIfDue() {
	due := func(until time.Time) bool { return !until.IsZero() && !time.Now().Before(until) }
	if !due(a.standing.Load().subject.Consent.Now().Until) {
		return
	}
	_ = a.update(func(r *record) error { // it takes effect even if it cannot be stored
		m := r.signedIn()
		if m == nil || !due(m.Consent.Now().Until) {
			return errUnchanged
		}
		choice := m.Consent.Now().Choice
		choice.Paused, choice.Until = false, time.Time{}
		m.Consent = m.Consent.With(choice, time.Now())
		return nil
	})
	a.toSend.raise()
}

package account

import (
	"context"
	"time"

	"halofy-agent/agent/clock"
)

const (
	// pauseGlance bounds the wait for a pause's end, because a timer stands still while the device sleeps.
	pauseGlance = 10 * time.Second
	// serverSlack covers the rounding in what is known of the server's clock.
	serverSlack = 3 * time.Second
)

// countdown measures a pause that ends by itself. The device's clock alone never ends one: if
// that jumped ahead, what the person takes to be paused would be shared.
type countdown struct {
	clock.Timer
	// Until is the end that the person was told, and so says which pause this is for.
	Until time.Time `json:"until"`
	// Server is the end by the server's clock, which also runs while the device is switched off.
	Server time.Time `json:"server,omitzero"`
}

// keepResuming ends a pause when its time is up.
func (a *Account) keepResuming(ctx context.Context) {
	for due := time.After(0); a.toResume.wait(ctx, due); {
		due = nil
		if left := a.resumeIfDue(); left > 0 {
			due = time.After(min(left, pauseGlance))
		}
	}
}

// resumeIfDue resumes from now on. If the service was down at the time, the pause has lasted longer.
// It returns the most that is left of a pause that will end by itself.
func (a *Account) resumeIfDue() (left time.Duration) {
	if a.standing.Load().subject.Consent.Now().Until.IsZero() {
		return 0
	}
	server, heard := a.link.Now()
	_ = a.update(func(r *record) error { // it takes effect even if it cannot be stored
		m := r.signedIn()
		if m == nil || m.Consent.Now().Until.IsZero() {
			return errUnchanged
		}
		choice, was := m.Consent.Now().Choice, m.Countdown
		if left = m.Countdown.left(choice.Until, server, heard); left > 0 && m.Countdown == was {
			return errUnchanged
		} else if left <= 0 {
			choice.Paused, choice.Until = false, time.Time{}
			m.Consent, m.Countdown = m.Consent.With(choice, time.Now()), countdown{}
			a.toSend.raise()
		}
		return nil
	})
	return left
}

// left brings c up to date for the pause with an end, and returns the most that is left of it.
func (c *countdown) left(until, server time.Time, heard bool) time.Duration {
	if !c.Until.Equal(until) {
		*c = countdown{Timer: clock.Start(time.Until(until)), Until: until}
	}
	if heard && c.Server.IsZero() {
		c.Server = server.Add(c.Left() + serverSlack)
	}
	if heard && server.After(c.Server) && time.Now().After(until) {
		return 0
	}
	return c.Left()
}

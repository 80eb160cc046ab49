package account

import (
	"context"
	"errors"
	"sync"
	"time"

	"halofy-agent/protocol"
)

var errWithdrawn = errors.New("the person has withdrawn some of what was being sent")

// upload is the request that is under way with the person's data, of which there is one at a time.
type upload struct {
	mu     sync.Mutex
	cancel context.CancelCauseFunc
}

// run sends something, and starts over if it is interrupted. send must look afresh at what may be sent.
func (u *upload) run(ctx context.Context, send func(context.Context) error) error {
	for {
		attempt, cancel := context.WithCancelCause(ctx)
		u.mu.Lock()
		u.cancel = cancel
		u.mu.Unlock()
		err := send(attempt)
		if cancel(nil); err == nil || !errors.Is(context.Cause(attempt), errWithdrawn) {
			return err
		}
	}
}

// interrupt breaks off what is on its way. The server keeps nothing of a request that it has not read whole.
func (u *upload) interrupt() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.cancel != nil {
		u.cancel(errWithdrawn)
	}
}

// withdraw follows a narrowing of consent: it stops what is being sent, and drops what may no longer be.
func (a *Account) withdraw() error {
	now := a.standing.Load()
	if now.recorder == nil {
		return nil
	}
	a.upload.interrupt()
	a.meter.Withdraw(now.subject.Consent.Stands)
	defer a.toSend.raise() // a withdrawal leaves gaps
	return now.recorder.Withdraw()
}

// Disclosed takes the consent screen that the server shows now. If that is wider than the one that the person
// agreed to, sharing stops as in a pause, and they are invited again.
func (a *Account) Disclosed(d protocol.Disclosure) {
	changed := false
	_ = a.update(func(r *record) error { // if it cannot be stored, the next heartbeat says it again
		m := r.signedIn()
		if m == nil || len(m.Consent.Now().Categories) == 0 {
			return errUnchanged
		}
		if m.Consent, changed = m.Consent.Outdate(d, time.Now()); !changed {
			return errUnchanged
		}
		r.Invitation = invitation{}
		return nil
	})
	if changed {
		_ = a.withdraw() // the queue tries again before it hands anything out
	}
}

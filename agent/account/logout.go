package account

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"halofy-agent/agent/budget"
	"halofy-agent/agent/control"
)

// Logout ends capture at once. The key is revoked when the last event has been
// sent, which is now unless the server is away; it returns how many are left.
func (a *Account) Logout(ctx context.Context, _ control.None) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	_ = a.catchUp(ctx) // a transcript that cannot be read is no reason to stay signed in
	err := a.update(func(r *record) error {
		m := r.signedIn()
		if m == nil && !r.Revoked {
			return errUnchanged
		} else if m != nil {
			m.signOut()
		}
		r.Revoked = false
		return nil
	})
	if a.send(ctx) != nil {
		a.toSend.raise()
	}
	return a.Facts().Queue.Events, err
}

// Erase deletes the account's keys, queues and receipts, when its device is retired.
func (a *Account) Erase() (err error) {
	a.sending.Lock()
	defer a.sending.Unlock()
	a.meter.Restore(budget.Position{})
	a.receipts.clear()
	unstored := a.update(func(r *record) error {
		for _, m := range r.Members {
			if l := a.lines[m.Person.ID]; l != nil {
				err = errors.Join(err, l.queue.Close())
			}
			err = errors.Join(err, os.RemoveAll(filepath.Join(a.dir, m.Queue)))
		}
		clear(a.lines)
		*r = record{User: r.User, FirstSeen: r.FirstSeen, Installations: r.Installations}
		return nil
	})
	return errors.Join(err, unstored)
}

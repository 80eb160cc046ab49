package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"halofy-agent/agent/capture"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/queue"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
)

// gather is how long events wait for others to share an upload with.
const gather = 2 * time.Second

// line is one member's way to the server.
type line struct {
	queue    *queue.Queue
	recorder *capture.Recorder
}

// alignLines gives every member a line, under that member's consent. What a
// person withdraws thus leaves the queue before the withdrawal is stored.
func (a *Account) alignLines() (err error) {
	for _, l := range a.lines {
		a.record.NextSeq = max(a.record.NextSeq, l.queue.Stats().NextSeq)
	}
	for _, m := range a.record.Members {
		if l := a.lines[m.Person.ID]; l != nil {
			err = errors.Join(err, l.recorder.SetConsent(m.Consent))
			continue
		}
		q, failure := a.openQueue(m)
		if err = errors.Join(err, failure); failure == nil {
			a.lines[m.Person.ID] = &line{queue: q, recorder: capture.New(q, m.Consent, a.toRead.raise)}
		}
	}
	a.troubles.queue = health.Text(err)
	return err
}

func (a *Account) openQueue(m *member) (*queue.Queue, error) {
	dir, options := filepath.Join(a.dir, m.Queue), queue.Options{FirstSeq: a.record.NextSeq}
	q, err := queue.Open(dir, m.QueueKey, options)
	if errors.Is(err, queue.ErrWrongKey) && a.state.SetAside(dir) == nil {
		slog.Warn("setting aside a queue whose key is damaged", "account", a.user.ID)
		return queue.Open(dir, m.QueueKey, options)
	}
	return q, err
}

func (a *Account) keepSending(ctx context.Context) {
	var backoff uplink.Backoff
	for a.toSend.wait(ctx, nil) {
		uplink.Sleep(ctx, gather)
		for err := a.send(ctx); err != nil && ctx.Err() == nil; err = a.send(ctx) {
			uplink.Sleep(ctx, backoff.Next(err))
		}
		backoff.Reset()
	}
}

// send empties every queue that has a key, and then gives up the keys that are done.
func (a *Account) send(ctx context.Context) (err error) {
	a.sending.Lock()
	defer a.sending.Unlock()
	a.mu.Lock()
	var errands []func() error
	for _, m := range a.record.Members {
		if l, seed := a.lines[m.Person.ID], m.Seed; l != nil && seed != nil {
			errands = append(errands, func() error { return a.drain(ctx, m, l, seed) })
		}
	}
	a.mu.Unlock()
	for _, errand := range errands {
		err = errors.Join(err, errand())
	}
	err = errors.Join(err, a.revokeRetired(ctx))

	a.mu.Lock()
	defer a.mu.Unlock()
	a.troubles.send = health.Text(err)
	return err
}

func (a *Account) drain(ctx context.Context, m *member, l *line, seed identity.Secret) error {
	client, err := a.link.Client()
	if err == nil {
		err = client.Drain(ctx, seed.Signer(), l.queue)
	}
	if uplink.Is(err, protocol.RevokedKey) {
		a.Obey([]protocol.KeyStatus{{Key: seed.Key(), Revoked: true}})
	}
	if err != nil {
		return fmt.Errorf("sending events: %w", err)
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	if m.SignedIn || m.Seed == nil || l.queue.Stats().Events > 0 {
		return nil
	}
	// The person has signed out, and their last event has arrived.
	a.record.NextSeq = max(a.record.NextSeq, l.queue.Stats().NextSeq)
	a.record.Retired = append(a.record.Retired, m.Seed)
	a.record.Members = slices.DeleteFunc(a.record.Members, func(other *member) bool { return other == m })
	delete(a.lines, m.Person.ID)
	return errors.Join(l.queue.Close(), a.save(), os.RemoveAll(filepath.Join(a.dir, m.Queue)))
}

func (a *Account) revokeRetired(ctx context.Context) error {
	a.mu.Lock()
	retired := slices.Clone(a.record.Retired)
	a.mu.Unlock()
	if len(retired) == 0 {
		return nil
	}
	client, err := a.link.Client()
	if err != nil {
		return err
	}
	for _, seed := range retired {
		err := client.Logout(ctx, seed.Signer())
		if err != nil && !uplink.Is(err, protocol.RevokedKey) && !uplink.Is(err, protocol.UnknownKey) {
			return fmt.Errorf("revoking a key: %w", err)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.record.Retired = a.record.Retired[len(retired):]
	return a.save()
}

// Obey applies what the server says about account keys. A revoked member's
// events stay, and are sent if the same person signs in again.
func (a *Account) Obey(statuses []protocol.KeyStatus) {
	a.mu.Lock()
	var changes []func(*record)
	for _, status := range statuses {
		holds := func(m *member) bool { return m.Seed != nil && m.Seed.Key() == status.Key }
		switch m := a.record.member(holds); {
		case m == nil:
		case status.Revoked:
			changes = append(changes, func(r *record) {
				if holds(m) { // unless the person has signed in again meanwhile
					r.Revoked, m.Seed = r.Revoked || m.SignedIn, nil
					m.signOut()
				}
			})
		case status.Person.ID == m.Person.ID && status.Person != m.Person:
			changes = append(changes, func(*record) { m.Person = status.Person })
		}
	}
	a.mu.Unlock()
	for _, change := range changes {
		_ = a.update(func(r *record) error { change(r); return nil }) // the next heartbeat says it again
	}
}

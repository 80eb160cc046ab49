// Package account is everything that the service holds for one OS account: its
// keys, its consent, its queue and its companion.
//
// A hook's path through here (hook.go) takes no lock that is ever held across a
// sync to disk or a request to the server. It reads an immutable standing, which
// every change to the record replaces.
package account

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"halofy-agent/agent/capture"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/link"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
)

// Account is one OS account.
type Account struct {
	user  identity.User
	state state.Dir
	dir   string
	link  *link.Link

	standing   atomic.Pointer[standing]
	echoes     capture.Echoes
	receipts   receipts
	activity   activity
	versions   versions
	companions companions

	toSend, toRead signal
	sending        sync.Mutex
	stop           context.CancelFunc

	mu       sync.Mutex
	record   record
	lines    map[string]*line // by person
	attempt  *attempt         // a sign-in that waits for the browser
	troubles troubles
}

// standing is what a hook needs.
type standing struct {
	subject  gate.Subject
	recorder *capture.Recorder // nil unless signed in
}

// troubles are the last errors of the work that goes on in the background.
type troubles struct{ snapshot, transcript, queue, send string }

// open loads an account, or starts one. What an earlier account with the same id
// left behind is set aside.
func open(ctx context.Context, dir state.Dir, l *link.Link, user identity.User) (*Account, error) {
	a := &Account{
		state: dir, dir: dir.Private("accounts", user.ID), link: l,
		lines: map[string]*line{}, toSend: newSignal(), toRead: newSignal(),
	}
	var err error
	a.record, err = state.Read[record](a.path())
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, state.ErrDamaged), err == nil && !a.record.belongsTo(user):
		slog.Warn("setting aside an account's state, which is damaged or another's", "account", user.ID)
		a.record = record{}
		if err := dir.SetAside(a.dir); err != nil {
			return nil, err
		}
	case err != nil:
		return nil, err
	}
	a.record.welcome(user)
	a.user = a.record.User
	a.receipts.path = filepath.Join(a.dir, "receipts.jsonl")
	a.activity.heard = a.record.Activity

	// An account whose state cannot be written is still governed.
	if err := errors.Join(os.MkdirAll(a.dir, 0o700), a.update(func(*record) error { return nil })); err != nil {
		slog.Error("storing an account's state", "account", user.ID, "error", err)
	}
	ctx, a.stop = context.WithCancel(ctx)
	go a.keepSending(ctx)
	go a.keepReading(ctx)
	a.toSend.raise()
	return a, nil
}

func (a *Account) path() string { return filepath.Join(a.dir, "account.json") }

// update changes the record. The change takes effect even if it cannot be
// stored: a full disk must not keep a person from pausing.
func (a *Account) update(change func(*record) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := change(&a.record); err != nil {
		return err
	}
	err := a.alignLines()

	next := &standing{subject: a.record.subject()}
	if l := a.lines[next.subject.Person.ID]; l != nil {
		next.recorder = l.recorder
	}
	a.standing.Store(next)
	a.troubles.snapshot = health.Text(snapshot.WriteSubject(a.state, a.user, &next.subject))
	a.link.Nudge()
	return errors.Join(a.save(), err)
}

func (a *Account) save() error {
	a.record.Activity, _ = a.activity.take()
	return state.Write(a.path(), a.record, state.Nobody)
}

// Upkeep does what needs doing now and then: it applies the queues' bounds, and
// stores when hooks last fired.
func (a *Account) Upkeep() {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.alignLines()
	for _, l := range a.lines {
		err = errors.Join(err, l.queue.Trim())
	}
	if _, changed := a.activity.take(); changed {
		err = errors.Join(err, a.save())
	}
	if err != nil {
		slog.Warn("upkeep", "account", a.user.ID, "error", err)
	}
}

func (a *Account) close() error {
	a.stop()
	a.mu.Lock()
	defer a.mu.Unlock()
	err := errors.Join(a.save(), a.receipts.close())
	for _, l := range a.lines {
		err = errors.Join(err, l.queue.Close())
	}
	return err
}

// signal wakes one goroutine, and never blocks the one that raises it.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// wait returns true when s is raised or timeout fires, and false when ctx ends.
func (s signal) wait(ctx context.Context, timeout <-chan time.Time) bool {
	select {
	case <-s:
	case <-timeout:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

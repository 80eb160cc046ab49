package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/link"
	"halofy-agent/agent/state"
)

const (
	// recheck is how long a directory service's word on an account is taken.
	// A change to local accounts is noticed at once.
	recheck = time.Minute
	// maxNameless bounds the ids that belong to no account: with user namespaces,
	// one person has 65,536 of them. Their hooks still decide from the snapshot.
	maxNameless = 100
)

// Registry holds the accounts that the service has heard from.
type Registry struct {
	ctx   context.Context // the life of the service
	place ipc.Place
	link  *link.Link

	mu       sync.Mutex
	entries  map[string]*entry
	nameless int
}

type entry struct {
	mu      sync.Mutex
	account *Account
	edition int64
	checked time.Time
}

// NewRegistry opens the stored accounts, so that their queues drain unasked.
func NewRegistry(ctx context.Context, place ipc.Place, l *link.Link) (*Registry, error) {
	r := &Registry{ctx: ctx, place: place, link: l, entries: map[string]*entry{}}
	stored, err := os.ReadDir(state.Dir(place.State()).Private("accounts"))
	for _, folder := range stored {
		if _, err := r.Get(folder.Name()); err != nil {
			slog.Error("opening an account", "account", folder.Name(), "error", err)
		}
	}
	return r, err
}

// Get returns the account that has an id now.
func (r *Registry) Get(id string) (*Account, error) {
	r.mu.Lock()
	e := r.entries[id]
	if e == nil {
		e = new(entry)
		r.entries[id] = e
	}
	r.mu.Unlock()

	e.mu.Lock()
	defer e.mu.Unlock()
	edition := identity.Edition()
	if e.account != nil && edition == e.edition && time.Since(e.checked) < recheck {
		return e.account, nil
	}
	user, err := r.lookup(id, e.account == nil)
	if err != nil {
		return nil, err
	}
	if e.account == nil {
		e.account, err = open(r.ctx, state.Dir(r.place.State()), r.link, user)
	} else if e.account.isNews(user) {
		_ = e.account.welcome(user) // it takes effect even if it cannot be stored
	}
	e.edition, e.checked = edition, time.Now()
	return e.account, err
}

// isNews reports whether a look at the OS's account shows another one, or more about this one.
func (a *Account) isNews(user identity.User) bool {
	known := a.User()
	_, dated := known.Learn(user)
	return dated || user.Replaces(known, a.standing.Load().subject.FirstSeen) ||
		user.Handle != "" && user.Handle != known.Handle
}

func (r *Registry) lookup(id string, isNew bool) (identity.User, error) {
	user, err := identity.Lookup(r.ctx, id)
	if !r.place.Managed() {
		user.Home, _ = os.UserHomeDir()
		user.Born, user.Dates, user.Handle = time.Time{}, nil, "" // the service's folder goes with the account
	} else if note, err := os.Stat(state.Dir(r.place.State()).Private("deleted", user.Name)); err == nil &&
		!note.IsDir() {
		user = user.NotBefore(note.ModTime())
	}
	if err == nil || !isNew {
		return user, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.nameless++; r.nameless > maxNameless {
		delete(r.entries, id)
		return user, fmt.Errorf("no OS account has the id %s", id)
	}
	return user, nil
}

// All returns the accounts, by name.
func (r *Registry) All() []*Account {
	r.mu.Lock()
	entries := slices.Collect(maps.Values(r.entries))
	r.mu.Unlock()
	var accounts []*Account
	for _, e := range entries {
		e.mu.Lock()
		if e.account != nil {
			accounts = append(accounts, e.account)
		}
		e.mu.Unlock()
	}
	slices.SortFunc(accounts, func(a, b *Account) int {
		return strings.Compare(a.standing.Load().subject.Account, b.standing.Load().subject.Account)
	})
	return accounts
}

// Close syncs and closes every account.
func (r *Registry) Close() (err error) {
	for _, a := range r.All() {
		err = errors.Join(err, a.close())
	}
	return err
}

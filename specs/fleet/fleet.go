// Package fleet fills a server's database with a made-up company: its people,
// devices, conversations, budgets and policy. Specs look at the console with a
// small one, and benchmarks with a large one.
//
// Everything goes through package store as a device's or an administrator's
// request would, at the time when it is supposed to have happened. The same
// Size gives the same fleet, but for its keys and ids.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"halofy-agent/server/store"
)

// Size is how large a fleet is.
type Size struct {
	Devices       int // at least 8; nine in ten have a person
	Conversations int // of about 25 events each
	Days          int // over which those are spread; at most 60
}

const day = 24 * time.Hour

// Fleet is what was seeded, for those who go on to play its devices.
type Fleet struct {
	Devices []*Device
	// WholeAudit has Multiply leave the audit log as it is.
	WholeAudit bool

	db     *store.Store
	random *rand.Rand
	end    time.Time // the present
	clock  time.Time
	steps  []step
}

// step is something that happens at one time.
type step struct {
	at time.Time
	do func(context.Context) error
}

// Seed fills a new database with a fleet whose history ends at config.Now. A server may be running on it.
func Seed(ctx context.Context, config store.Config, size Size) (f *Fleet, err error) {
	f = &Fleet{random: rand.New(rand.NewPCG(1, 2)), end: time.Now()} //nolint:gosec // it must repeat
	if config.Now != nil {
		f.end = config.Now()
	}
	f.clock, config.Now = f.end, func() time.Time { return f.clock }
	if f.db, err = store.Open(ctx, config); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.db.Close()) }()
	if err := f.db.StartAccounting(ctx, ""); err != nil {
		return nil, err
	}
	f.planDevices(size.Devices)
	f.planGovernance()
	f.planConversations(size)
	slices.SortStableFunc(f.steps, func(a, b step) int { return a.at.Compare(b.at) })
	for _, s := range f.steps {
		f.clock = s.at
		if err := s.do(ctx); err != nil {
			return nil, fmt.Errorf("seeding what happened %s ago: %w", f.end.Sub(s.at), err)
		}
	}
	f.steps = nil
	return f, f.db.Index(ctx)
}

// plan has something happen a while before the present.
func (f *Fleet) plan(ago time.Duration, do func(context.Context) error) {
	f.steps = append(f.steps, step{f.end.Add(-ago), do})
}

func (f *Fleet) upTo(d time.Duration) time.Duration { return time.Duration(f.random.Int64N(int64(d))) }

// pick chooses an item. Earlier ones are the more likely.
func pick[T any](f *Fleet, items ...T) T {
	x := f.random.Float64()
	return items[int(x*x*float64(len(items)))]
}

func failure[T any](_ T, err error) error { return err }

package site

import (
	"context"
	"sync"

	"halofy-agent/server/store"
)

// guessesAtOnce is how many guesses one server checks at a time.
const guessesAtOnce = 8

type turns struct {
	once  sync.Once
	taken chan struct{}
}

// Guess is store.Guess, taken in turns. A guess counts against its limits until it
// has proved right, so a crowd that was let in at once would fill them.
func (s *Site) Guess(ctx context.Context, limits []store.Limit, check func() error) error {
	t := &s.guesses
	t.once.Do(func() { t.taken = make(chan struct{}, guessesAtOnce) })
	select {
	case t.taken <- struct{}{}:
		defer func() { <-t.taken }()
		return s.Store.Guess(ctx, limits, check)
	case <-ctx.Done():
		return ctx.Err()
	}
}

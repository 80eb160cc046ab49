package uplink

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const (
	firstDelay = time.Second
	maxDelay   = time.Minute
	// maxRetryAfter keeps a mistaken header from silencing a device for days.
	maxRetryAfter = 15 * time.Minute
)

// Backoff spaces out the retries of one loop. The zero value is ready for use.
type Backoff struct {
	ceiling time.Duration
}

// Next returns how long to wait after err: between half and all of a ceiling
// that doubles from a second to a minute. That comes on top of any Retry-After,
// so that a fleet which was told the same time does not return all at once.
func (b *Backoff) Next(err error) time.Duration {
	b.ceiling = min(max(2*b.ceiling, firstDelay), maxDelay)
	return b.ceiling - rand.N(b.ceiling/2) + RetryAfter(err)
}

// RetryAfter returns how long the answer that caused err asked to be left alone.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*statusError](err); ok {
		return min(max(e.retryAfter, 0), maxRetryAfter)
	}
	return 0
}

// Reset starts over, after a success.
func (b *Backoff) Reset() { b.ceiling = 0 }

// Sleep waits for d, or until ctx is done.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

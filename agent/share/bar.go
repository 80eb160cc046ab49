package share

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// sentence is how long an account stays barred. Each time it is let back in, a flood slows the others for a moment.
const sentence = 5 * time.Second

// Bar has the kernel refuse the accounts that flood a socket. A program that hangs up at once cannot be made to wait,
// and whose a connection is, the service learns only by accepting it. Only Linux is asked to.
type Bar struct {
	Socket string

	mu     sync.Mutex
	barred map[string]bool
}

// Add bars an account for a few seconds, unless it is barred already.
func (b *Bar) Add(account string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.barred[account] {
		return
	}
	if b.barred == nil {
		b.barred = map[string]bool{}
	}
	b.barred[account] = true
	b.apply()
	time.AfterFunc(sentence, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.barred, account)
		b.apply()
	})
}

// apply may fail, as on a file system without ACLs. The Door still holds then.
func (b *Bar) apply() { _ = refuse(b.Socket, slices.Sorted(maps.Keys(b.barred))) }

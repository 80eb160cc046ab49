package account

import (
	"context"
	"sync"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Some hosts do not tell a hook their version, and an account may have several
// installed. So once in each session the companion looks at the running process.

const (
	// versionWait is the most that a session is ever held up for that.
	versionWait = time.Second
	maxLookups  = 1000
)

type versions struct {
	mu        sync.Mutex
	bySession map[string]*lookup
}

type lookup struct {
	deadline time.Time
	done     chan struct{}
	version  string
}

// runningVersion returns the version of the host that ran a hook, or "" if that
// is not known. summoned means that this very hook is about to start the companion.
func (a *Account) runningVersion(ctx context.Context, hook *gate.Hook, parent int, summoned bool) string {
	key := hook.Host() + "/" + hook.Session[:min(len(hook.Session), event.MaxLabel)]
	a.versions.mu.Lock()
	l := a.versions.bySession[key]
	if hook.Moment == hosts.Starting || (l == nil && hook.Moment == hosts.BeforePrompt) {
		if a.versions.bySession == nil || len(a.versions.bySession) >= maxLookups {
			a.versions.bySession = map[string]*lookup{}
		}
		l = &lookup{deadline: time.Now().Add(versionWait), done: make(chan struct{})}
		a.versions.bySession[key] = l
		go a.identify(ctx, l, control.Process{Host: hook.Host(), PID: parent})
	}
	a.versions.mu.Unlock()
	if l == nil {
		return ""
	}

	select {
	case <-l.done:
		return l.version
	default:
		if summoned || !hook.Gated() {
			return ""
		}
	}
	select {
	case <-l.done:
		return l.version
	case <-time.After(time.Until(l.deadline)):
		return ""
	}
}

func (a *Account) identify(ctx context.Context, l *lookup, process control.Process) {
	defer close(l.done)
	if companion := a.companions.await(ctx); companion != nil {
		if version, _ := control.Identify.Call(ctx, companion, process); len(version) <= event.MaxLabel {
			l.version = version
		}
	}
}

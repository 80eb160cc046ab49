package account

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"halofy-agent/agent/content"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// maxVisits is far more conversations than an account has open.
const maxVisits = 1000

// delivery is the part of published content that is not stored. record.Content is the rest.
type delivery struct {
	// stocking is held while the stock changes, and so across requests to the server.
	stocking sync.Mutex
	// fetchError is guarded by Account.mu.
	fetchError string
	visits     visits
	// restart means that a receipt has called for one.
	restart atomic.Bool
}

// progress is how far delivery has come, for hooks.
type progress struct {
	order  string // its id
	behind bool   // a companion has yet to carry it out
}

// visits is when conversations began, as far as this run of the service has seen.
type visits struct {
	mu     sync.Mutex
	began  map[[2]string]time.Time // by host and session
	latest map[string]visit        // by host
	// told has the conversations that have heard of a change since they began.
	told map[[2]string]bool
	// awaited is the last order that a conversation has waited for.
	awaited *string
}

type visit struct {
	session string
	began   time.Time // zero once it has ended
}

func (v *visits) note(hook *gate.Hook) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.began == nil || len(v.began) >= maxVisits {
		v.began, v.latest, v.told = map[[2]string]time.Time{}, map[string]visit{}, map[[2]string]bool{}
	}
	key := visitKey(hook)
	switch _, known := v.began[key]; {
	case hook.Moment == hosts.Ending:
		delete(v.told, key)
		if delete(v.began, key); v.latest[key[0]].session == key[1] {
			v.latest[key[0]] = visit{}
		}
	case !known || hook.Fresh: // some hosts start a session again when they compact it
		delete(v.told, key)
		v.began[key] = time.Now()
		v.latest[key[0]] = visit{key[1], v.began[key]}
	}
}

func visitKey(hook *gate.Hook) [2]string {
	return [2]string{hook.Host(), strings.Clone(hook.Session[:min(len(hook.Session), event.MaxLabel)])}
}

func (v *visits) start(hook *gate.Hook) time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.began[visitKey(hook)]
}

// outdate reports, once for each conversation, that it began before a change.
func (v *visits) outdate(hook *gate.Hook, changed time.Time) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	key := visitKey(hook)
	if began, known := v.began[key]; !known || !began.Before(changed) || v.told[key] {
		return false
	}
	v.told[key] = true
	return true
}

// restartNotice returns what to tell a person, at a prompt, whose conversation may have loaded earlier content.
func (a *Account) restartNotice(hook *gate.Hook) string {
	if !a.mu.TryLock() { // it can wait for the next prompt
		return ""
	}
	changed, takes := a.record.Content.Changed[hook.Host()], a.record.takesDelivery() != nil
	a.mu.Unlock()
	if !takes || changed.IsZero() || !a.delivery.visits.outdate(hook, changed) {
		return ""
	}
	return "Halofy: your organization's instructions or skills have changed. A new conversation will have them."
}

// open returns when each conversation began that has not ended.
func (v *visits) open() map[string]time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	open := map[string]time.Time{}
	for key, began := range v.began {
		open[content.Conversation(key[0], key[1])] = began
	}
	return open
}

// correct puts what hooks have shown in place of when each host's process started.
func (v *visits) correct(running map[string]time.Time) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for host, latest := range v.latest {
		if running[host] = latest.began; latest.began.IsZero() {
			delete(running, host)
		}
	}
}

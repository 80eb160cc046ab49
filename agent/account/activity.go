package account

import (
	"maps"
	"strings"
	"sync"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// activity is what each host's hooks have shown lately. It is stored now and
// then, never on a hook's path.
type activity struct {
	mu      sync.Mutex
	heard   map[string]health.Activity
	changed bool
}

// note records a hook, and reports whether the server should hear of it at once.
func (a *activity) note(hook *gate.Hook, c *gate.Capture) (news bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.heard == nil {
		a.heard = map[string]health.Activity{}
	}
	heard := a.heard[hook.Host()]
	now := c.Time
	if strings.Contains(hook.Origin().Profile, hosts.StagePrefix) { // it says nothing of the person's own use
		heard.LastProbe = now
		a.heard[hook.Host()] = heard
		return false
	}
	news = heard.LastHook.IsZero()
	heard.LastHook, heard.Stray = now, c.Stray
	if hook.Version != "" && len(hook.Version) <= event.MaxLabel {
		heard.Version = hook.Version
	}
	if hook.Drift != nil {
		heard.LastDrift = now
	}
	a.heard[hook.Host()], a.changed = heard, true
	return news
}

func (a *activity) clear() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.heard = nil
}

func (a *activity) peek() map[string]health.Activity {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.heard)
}

// take is peek for storing: it also reports whether there is anything new to store.
func (a *activity) take() (heard map[string]health.Activity, changed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed, a.changed = a.changed, false
	return maps.Clone(a.heard), changed
}

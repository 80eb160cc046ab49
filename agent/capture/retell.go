package capture

import (
	"time"

	"halofy-agent/agent/gate"
	"halofy-agent/protocol/event"
)

// MayRetell reports whether what a session's model writes now could retell an excluded folder,
// or work of which policy captures no content.
func (r *Recorder) MayRetell(from gate.Origin) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := sessionKey{from.Host, from.Session}
	t, some := r.touchesOf(key, nil)
	return r.levels[key] != nil || some && r.retells(t, &event.Event{Type: event.Reply, Time: time.Now()})
}

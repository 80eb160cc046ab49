package capture

import (
	"time"

	"halofy-agent/agent/gate"
	"halofy-agent/protocol/event"
)

// MayRetell reports whether what a session's model writes now could retell an excluded folder.
func (r *Recorder) MayRetell(from gate.Origin) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, some := r.touchesOf(sessionKey{from.Host, from.Session}, nil)
	return some && r.retells(t, &event.Event{Type: event.Reply, Time: time.Now()})
}

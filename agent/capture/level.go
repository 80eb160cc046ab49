package capture

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/queue"
	"halofy-agent/protocol/event"
)

// Policy may capture less of one folder, and a session can leave that folder before its transcript is read. So
// the time that it spent there is remembered. A model can retell what it has read, so its replies and summaries
// stay at that level for the rest of the session.

// stretch is the time from a session's first step at a lower level until the first after its last.
type stretch struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
}

// lowered is the mark of a session that has had such steps.
type lowered struct {
	Host    string                  `json:"host"`
	Session string                  `json:"session"`
	Levels  map[event.Level]stretch `json:"levels"`
}

type levels map[sessionKey]*lowered

func loadLevels(q *queue.Queue) levels {
	all := levels{}
	for _, mark := range q.Marks("lowered/") {
		if l := new(lowered); json.Unmarshal(mark, l) == nil && l.Levels != nil {
			all[sessionKey{l.Host, l.Session}] = l
		}
	}
	return all
}

// note notes the level at which a hook was captured.
func (all levels) note(c *gate.Capture, followed map[sessionKey]*session, marks queue.Marks) {
	key, low := sessionKey{c.Host, c.Session}, c.Level == event.Metadata || c.Level == event.Nothing
	l := all[key]
	if l == nil {
		if !low || c.Session == "" || len(c.Session) > event.MaxLabel {
			return
		}
		all.makeRoom(followed, marks)
		l = &lowered{Host: c.Host, Session: c.Session, Levels: map[event.Level]stretch{}}
		all[key] = l
	}
	before, now := maps.Clone(l.Levels), c.Time.Truncate(time.Millisecond) // as a transcript's times are
	for level, s := range l.Levels {
		if s.Until.IsZero() && level != c.Level {
			l.Levels[level] = stretch{s.Since, now}
		}
	}
	if s, known := l.Levels[c.Level]; low && known && s.Since.Before(now) {
		l.Levels[c.Level] = stretch{Since: s.Since}
	} else if low {
		l.Levels[c.Level] = stretch{Since: now}
	}
	if !maps.Equal(before, l.Levels) {
		marks[key.mark("lowered")], _ = json.Marshal(l)
	}
}

// makeRoom makes room for one more, at the cost of the sessions that are no longer followed.
func (all levels) makeRoom(followed map[sessionKey]*session, marks queue.Marks) {
	if len(all) < 2*maxSessions {
		return
	}
	for key := range all {
		if followed[key] == nil {
			delete(all, key)
			marks[key.mark("lowered")] = nil
		}
	}
}

// hold holds events to the levels that their sessions have been at.
func (all levels) hold(events []event.Event) []event.Event {
	if len(all) == 0 {
		return events
	}
	held := func(e *event.Event, level event.Level) bool {
		l := all[sessionKey{e.Host, e.Session}]
		if l == nil || e.Content == nil {
			return false
		}
		s, some := l.Levels[level]
		retells := e.Type == event.Reply || e.Type == event.Compaction
		return some && !e.Time.Before(s.Since) && (retells || s.Until.IsZero() || e.Time.Before(s.Until))
	}
	events = slices.DeleteFunc(events, func(e event.Event) bool { return held(&e, event.Nothing) })
	for i := range events {
		if held(&events[i], event.Metadata) {
			events[i].Content = nil
		}
	}
	return events
}

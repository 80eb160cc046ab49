package gate

import (
	"sync"
	"time"

	"halofy-agent/hosts"
)

const maxStops = 256

// Stops remembers the turns that were told to end. Several calls of one response are each told so. A call that
// follows a further response in the same turn shows that the model has heard it, and gone on.
type Stops struct {
	mu    sync.Mutex
	turns map[turnKey]stop
}

type turnKey struct{ session, id string }

type stop struct {
	told  time.Time
	heard bool
}

// Ignored notes that a turn is being stopped, and reports whether it has gone on since it first was.
func (s *Stops) Ignored(turn hosts.Turn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := turnKey{turn.Session, turn.ID}
	if known, told := s.turns[key]; told {
		return known.heard
	}
	if s.turns == nil || len(s.turns) >= maxStops {
		s.turns = map[turnKey]stop{}
	}
	s.turns[key] = stop{told: time.Now()}
	return false
}

// Note takes in the records of a session's transcript, before consent has taken their ids.
func (s *Stops) Note(session string, records []hosts.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range records {
		key := turnKey{session, r.Event.Turn}
		if known, told := s.turns[key]; told && r.Event.Tokens != nil && r.Event.Time.After(known.told) {
			s.turns[key] = stop{known.told, true}
		}
	}
}

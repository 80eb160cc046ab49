package capture

import (
	"hash/maphash"
	"sync"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Starts remembers when recent tool calls began, shared or not. A result tells of
// all the time since then, which may take in a pause.
type Starts struct {
	mu         sync.Mutex
	seed       maphash.Seed
	new, older map[uint64]time.Time
}

// Mark notes the calls among a session's records, and gives each result its start.
func (s *Starts) Mark(session string, records []hosts.Record) {
	const generation = 2000
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.new == nil {
		s.seed, s.new = maphash.MakeSeed(), map[uint64]time.Time{}
	}
	for i, r := range records {
		if r.Event.Tool == nil || r.Event.Tool.Call == "" {
			continue
		}
		key := maphash.Comparable(s.seed, [2]string{session, r.Event.Tool.Call})
		switch started, known := s.new[key]; {
		case r.Event.Type == event.ToolCall:
			if len(s.new) >= generation {
				s.new, s.older = map[uint64]time.Time{}, s.new
			}
			s.new[key] = time.Now()
		case known:
			records[i].Since = started
		default:
			records[i].Since = s.older[key]
		}
	}
}

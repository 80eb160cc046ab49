package account

import (
	"context"
	"slices"
	"sync"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

const maxStops = 256

// stops remembers the turns that were told to end. Several calls of one response are each told so. A call that
// follows a further response shows that the model has heard it, and gone on.
type stops struct {
	mu    sync.Mutex
	heard map[hosts.Turn]bool
}

// ignored notes that a turn is being stopped, and reports whether it has gone on since it first was.
func (s *stops) ignored(turn hosts.Turn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heard == nil || len(s.heard) >= maxStops {
		s.heard = map[hosts.Turn]bool{}
	}
	turn.Reason = ""
	heard := s.heard[turn]
	s.heard[turn] = heard
	return heard
}

// note takes in events that have just been queued. Usage does not always name its session.
func (s *stops) note(events []event.Event) {
	if !slices.ContainsFunc(events, func(e event.Event) bool { return e.Tokens != nil }) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for turn := range s.heard {
		s.heard[turn] = true
	}
}

// interrupt has the companion end a turn that a budget has stopped, where the hook's answer cannot.
func (a *Account) interrupt(ctx context.Context, hook *gate.Hook, parent int) {
	hook.Interrupt(ctx, func(_ hosts.Host, turn hosts.Turn) bool {
		turn.Insist = a.stops.ignored(turn)
		companion := a.companions.newest()
		if companion == nil {
			return false
		}
		asked, _ := control.Interrupt.Call(ctx, companion, control.Interruption{Host: hook.Host(), PID: parent, Turn: turn})
		return asked
	})
}

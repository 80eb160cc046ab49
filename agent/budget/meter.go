package budget

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

const (
	// stale is how old a check may be in mid-turn. Others spend from a team's limit too.
	stale = 30 * time.Second
	// maxUnsent is days of work. Usage beyond it still reaches the server by the queue.
	maxUnsent = 20 * protocol.MaxBatch
	maxTurns  = 1000
)

// Meter follows one account's spending. The zero Meter knows of no limit.
type Meter struct {
	mu       sync.Mutex
	position Position
	rates    map[string]protocol.Rate
	tried    time.Time
	unsent   map[string]event.Event // usage that no check has carried yet, by id
	holding  map[string]bool        // turns that may have a reservation
	ended    map[string]bool
}

// Turn is a turn that wants to start or go on. The zero Turn only asks.
type Turn struct{ Name, Billing, Model string }

// Ask makes one check at the server.
type Ask func(context.Context, protocol.Check) (protocol.Balances, error)

// Restore starts over from a stored position.
func (m *Meter) Restore(p Position) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.position, m.unsent, m.holding, m.ended = p, nil, nil, nil
}

// Limited reports whether any limit applies.
func (m *Meter) Limited() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.position.Limits) > 0
}

// SetLimits takes the limits from a heartbeat, and reports whether they are news.
// What was spent of a limit that stays is kept.
func (m *Meter) SetLimits(limits []protocol.Limit) (changed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var next []protocol.Balance
	for _, limit := range limits {
		balance := protocol.Balance{}
		for _, known := range m.position.Limits {
			if known.ID == limit.ID && known.Each == limit.Each && known.APIKeyOnly == limit.APIKeyOnly {
				balance = known
			}
		}
		balance.Limit = limit
		next = append(next, balance)
	}
	if changed = !reflect.DeepEqual(next, m.position.Limits); changed {
		m.position.Limits, m.position.Heard, m.tried = next, time.Now(), time.Time{}
	}
	return changed
}

// Note takes in events that have just been queued.
func (m *Meter) Note(events []event.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range events {
		if e.Tokens != nil && len(m.unsent) < maxUnsent && len(m.position.Limits) > 0 {
			if m.unsent == nil {
				m.unsent = map[string]event.Event{}
			}
			m.unsent[e.ID] = e
		}
	}
}

// End notes that a turn is over, so that the next check releases its reservation.
// It reports whether the turn may have had one.
func (m *Meter) End(turn string) (held bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if held = m.holding[turn]; held {
		delete(m.holding, turn)
		if m.ended == nil || len(m.ended) >= maxTurns { // those that are dropped expire
			m.ended = map[string]bool{}
		}
		m.ended[turn] = true
	}
	return held
}

// Position returns the last check's balances, with the usage since then added.
func (m *Meter) Position() Position {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, _ := m.estimate()
	return p
}

// Urgency says whether a turn that is under way needs a check.
type Urgency int

// The urgencies.
const (
	Never Urgency = iota
	Soon          // one should be made, but nobody need wait for it
	Now           // the next step could be over a limit
)

// Urgency returns how much a turn that is under way needs a check.
func (m *Meter) Urgency() Urgency {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, priced := m.estimate()
	old := time.Since(m.tried) > stale
	switch {
	case !p.Failing.IsZero() && !old: // every step would wait out the deadline
		return Never
	case p.Failing.IsZero() && (!priced || p.Reached()):
		return Now
	case old:
		return Soon
	}
	return Never
}

// Unsettled reports whether there is a reservation to release.
func (m *Meter) Unsettled() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.ended) > 0
}

// estimate is false if it had to leave something out.
func (m *Meter) estimate() (p Position, complete bool) {
	p, complete = m.position, true
	p.Limits = slices.Clone(p.Limits)
	for i := range p.Limits {
		b := &p.Limits[i]
		complete = complete && b.Resets.After(time.Now())
		for _, e := range m.unsent {
			if t := e.Tokens; !b.APIKeyOnly || t.Billing != event.BySubscription {
				rate, known := m.rates[e.Model]
				complete = complete && known
				b.Spent.Tokens += t.Input + t.CacheRead + t.CacheWrite + t.Output
				b.Spent.Micros += cost(t, rate)
			}
		}
	}
	return p, complete
}

// cost is an upper bound, in micro-dollars.
func cost(t *event.Tokens, r protocol.Rate) int64 {
	times := func(tokens, rate int64) float64 { return float64(tokens) * float64(rate) }
	return int64((times(t.Input, r.Input) + times(t.CacheRead, r.CacheRead) +
		times(t.CacheWrite, r.CacheWrite) + times(t.Output, r.Output) + 999_999) / 1e6)
}

// Check asks the server, and returns the position that the turn is to be judged
// by. That is this check's own answer, even if another has ended since.
func (m *Meter) Check(ctx context.Context, ask Ask, turn Turn) Position {
	for {
		check, carried, more := m.prepare(turn)
		balances, err := ask(ctx, check)
		if p := m.conclude(check, carried, balances, err); err != nil || !more {
			return p
		}
	}
}

func (m *Meter) prepare(turn Turn) (check protocol.Check, carried []event.Event, more bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tried = time.Now()
	for _, e := range m.unsent {
		if more = len(carried) == protocol.MaxBatch; more {
			break
		}
		encoded, _ := json.Marshal(e)
		carried, check.Usage = append(carried, e), append(check.Usage, encoded)
	}
	if more {
		return check, carried, true
	}
	if turn.Name != "" {
		if m.holding == nil || len(m.holding) >= maxTurns {
			m.holding = map[string]bool{}
		}
		m.holding[turn.Name] = true
		delete(m.ended, turn.Name)
	}
	check.Turn, check.Billing, check.Release = turn.Name, turn.Billing, slices.Collect(maps.Keys(m.ended))
	if turn.Model != "" {
		check.Models = []string{turn.Model}
	}
	return check, carried, false
}

func (m *Meter) conclude(check protocol.Check, carried []event.Event, balances protocol.Balances, err error) Position {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		if m.position.Failing.IsZero() {
			m.position.Failing = time.Now()
		}
		p, _ := m.estimate()
		return p
	}
	for _, e := range carried {
		if m.unsent[e.ID].Tokens == e.Tokens { // unless its figures have grown meanwhile
			delete(m.unsent, e.ID)
		}
	}
	for _, turn := range check.Release {
		delete(m.ended, turn)
	}
	if m.rates == nil || len(m.rates) >= maxTurns {
		m.rates = map[string]protocol.Rate{}
	}
	maps.Copy(m.rates, balances.Rates)
	m.position = Position{Limits: balances.Limits, Heard: time.Now()}
	return m.position
}

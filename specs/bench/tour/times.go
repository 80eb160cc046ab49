//go:build unix

package tour

import (
	"sync"
	"time"

	"halofy-agent/specs/simulator"
)

// Floor is the name of the least that any command or route could take.
const Floor = "floor"

// Times holds how long some things took, by name and then by the use that each was put to.
type Times struct {
	mu    sync.Mutex
	taken map[string]map[string]simulator.Times
}

// Time adds how long something takes, if it succeeds.
func (t *Times) Time(name, use string, do func() error) error {
	start := time.Now()
	err := do()
	if err == nil {
		t.add(name, use, time.Since(start))
	}
	return err
}

func (t *Times) add(name, use string, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.taken == nil {
		t.taken = map[string]map[string]simulator.Times{}
	}
	if t.taken[name] == nil {
		t.taken[name] = map[string]simulator.Times{}
	}
	t.taken[name][use] = append(t.taken[name][use], took)
}

// Medians returns, in milliseconds, each thing's median in its slowest use.
func (t *Times) Medians() map[string]float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	medians := map[string]float64{}
	for name, uses := range t.taken {
		for _, times := range uses {
			medians[name] = max(medians[name], times.Percentile(50))
		}
	}
	return medians
}

package screen

import (
	"hash/maphash"
	"sync"

	"halofy-agent/policy/detect"
)

// generation is how many pieces and marks are remembered before the older half is
// forgotten. It is room for a few dozen long conversations, in a few megabytes.
const generation = 1 << 14

// digest names a text in a context. Its 128 bits are seeded anew by each process
// and never shown, so no text can be made to pass for one that was clean.
type digest struct {
	text     [2]uint64
	context  uint64
	patterns *detect.Patterns
}

// memory has what was found in the pieces that were seen last.
type memory struct {
	seeds [2]maphash.Seed

	mu         sync.Mutex
	young, old map[digest][]mark
	weight     int // of young
}

func newMemory() memory {
	return memory{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, young: map[digest][]mark{}}
}

func (m *memory) digest(context, text string) digest {
	return digest{
		text:    [2]uint64{maphash.String(m.seeds[0], text), maphash.String(m.seeds[1], text)},
		context: maphash.String(m.seeds[0], context),
	}
}

func (m *memory) has(id digest) bool {
	_, known := m.get(id)
	return known
}

func (m *memory) get(id digest) ([]mark, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	marks, known := m.young[id]
	if !known {
		if marks, known = m.old[id]; known {
			m.add(id, marks)
		}
	}
	return marks, known
}

func (m *memory) put(id digest, marks []mark) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(id, marks)
}

func (m *memory) add(id digest, marks []mark) {
	if m.weight >= generation {
		m.old, m.young, m.weight = m.young, map[digest][]mark{}, 0
	}
	m.young[id] = marks
	m.weight += 1 + len(marks)
}

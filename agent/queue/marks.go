package queue

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// MaxMarkBytes bounds all marks together, which are held in memory.
const MaxMarkBytes = 32 << 20

// Marks are small durable values, such as transcript cursors, by name. They
// commit with events and stay until they are deleted, by a nil or empty value.
type Marks map[string]json.RawMessage

// Mark returns one mark, or nil.
func (q *Queue) Mark(name string) json.RawMessage {
	q.mu.Lock()
	defer q.mu.Unlock()
	if value, ok := q.marks.values[name]; ok {
		return json.RawMessage(value)
	}
	return nil
}

// Marks returns the marks whose names begin with prefix.
func (q *Queue) Marks(prefix string) Marks {
	q.mu.Lock()
	defer q.mu.Unlock()
	found := Marks{}
	for name, value := range q.marks.values {
		if strings.HasPrefix(name, prefix) {
			found[name] = json.RawMessage(value)
		}
	}
	return found
}

// markSet holds the current marks, as strings so that no caller shares their memory.
type markSet struct {
	values map[string]string
	size   int
}

func (m *markSet) set(name string, value []byte) {
	m.size += m.growth(name, value)
	switch {
	case len(value) == 0:
		delete(m.values, name)
	case m.values == nil:
		m.values = map[string]string{name: string(value)}
	default:
		m.values[name] = string(value)
	}
}

func (m *markSet) growth(name string, value []byte) int {
	cost := func(length int) int { return min(length, 1) * (overhead + len(name) + length) }
	return cost(len(value)) - cost(len(m.values[name]))
}

func (m *markSet) admit(marks Marks) error {
	size := m.size
	for name, value := range marks {
		size += m.growth(name, value)
	}
	if size > MaxMarkBytes {
		return fmt.Errorf("its marks would take over %d bytes; delete those that are done with", MaxMarkBytes)
	}
	return nil
}

func (m *markSet) replay(r *record) {
	length, n := binary.Uvarint(r.body)
	rest := r.body[n:]
	m.set(string(rest[:length]), rest[length:])
}

func markRecord(name string, value []byte, seq uint64, now time.Time) record {
	body := make([]byte, 0, binary.MaxVarintLen32+len(name)+len(value))
	body = append(append(binary.AppendUvarint(body, uint64(len(name))), name...), value...)
	return record{kind: markKind, seq: seq, queued: now, body: body}
}

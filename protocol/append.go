package protocol

import "encoding/json"

const (
	// MaxBatch is the most events in one upload.
	MaxBatch = 500
	// MaxBatchBytes is the largest body of one upload. It has room for one event
	// of the largest size, even if JSON escapes every byte.
	MaxBatchBytes = 16 << 20
)

// Batch uploads events in the order of their sequence. Each is an event.Event,
// left encoded so that one that is malformed cannot spoil the others.
type Batch struct {
	Events []json.RawMessage `json:"events"`
}

// Ack names what became of every event of a Batch, in the same order.
type Ack struct {
	Results []Result `json:"results"`
}

// Fate is what the server did with an event.
type Fate string

// The fates. All three are final.
const (
	Accepted  Fate = "accepted"
	Duplicate Fate = "duplicate"
	Refused   Fate = "refused"
)

// Result is the fate of one event.
type Result struct {
	ID     string `json:"id"`
	Fate   Fate   `json:"status"`
	Reason string `json:"reason,omitempty"` // why it was refused
}

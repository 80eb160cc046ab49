package hosts

import (
	"time"

	"halofy-agent/protocol/event"
)

// Background is the Cause of a usage event that adds up the requests which a host
// made for itself, such as for a summary or a title. It is not one response.
const Background = "background"

// Typed is the Cause of a command that the person ran themselves, which no hook sees.
const Typed = "typed"

// WholeTurn is the Cause of a usage event that adds up all the responses of a turn.
const WholeTurn = "turn"

// Bookkeeper is the Parser of a host that records some requests only in a running
// total. collectors/transcript takes the responses out of that, and reports the rest.
type Bookkeeper interface {
	Parser
	// Note returns what the line that Parse saw last means for the total.
	Note() Note
}

// Note is what a line tells besides its records. Most tell only their time.
type Note struct {
	Time time.Time // zero if the line has none
	// Total is written when a process is done with the session.
	Total *RunningTotal
	// Compaction and Title are ids of requests that only a total can include.
	Compaction, Title string
	// Agent is a subagent that was started, and whose responses a total includes.
	Agent string
}

// RunningTotal is all that a session and its subagents have used. A resumed or
// forked session counts on from the last total that was written before it.
type RunningTotal struct {
	ID string
	// Start is when counting began. A fork has that of its parent.
	Start time.Time
	// Elapsed is how long the processes that counted have run, in all.
	Elapsed time.Duration
	Models  map[string]event.Tokens
}

// Add returns a with each count of b added that many times: -1 takes b away.
func Add(a, b event.Tokens, times int64) event.Tokens {
	a.Input += times * b.Input
	a.CacheRead += times * b.CacheRead
	a.CacheWrite += times * b.CacheWrite
	a.CacheWrite1h += times * b.CacheWrite1h
	a.Output += times * b.Output
	a.Reasoning += times * b.Reasoning
	return a
}

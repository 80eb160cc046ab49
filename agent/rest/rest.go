// Package rest lets a resident process give memory back when it has nothing to do.
package rest

import (
	"runtime"
	"runtime/debug"
)

// Sleeper watches a process for a lull.
type Sleeper struct {
	work    int64
	glances int
}

// Glance is called every few seconds, with any number that changes when the
// process works. Once that has stood still, memory goes back to the OS; and again
// just before the collection that Go would make every two minutes, which touches much of the program.
func (s *Sleeper) Glance(work int64) {
	const lull, again = 2, 22
	if work != s.work {
		s.work, s.glances = work, 0
	}
	if s.glances++; s.glances%again == lull {
		runtime.GC() // a sync.Pool outlasts one collection, with buffers as large as the largest payload
		debug.FreeOSMemory()
		unmapProgram()
	}
}

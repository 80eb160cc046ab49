package edit

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"weak"
)

// recent spares a run of calls from parsing the same ledger again, which grows with every delivered
// skill. It holds it weakly, so that a program at rest does not.
type recent struct {
	mu   sync.Mutex
	last weak.Pointer[parsed]
}

type parsed struct {
	data []byte
	book *book
}

func (r *recent) keep(data []byte, b *book) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last = weak.Make(&parsed{data, b.clone()})
}

// recall returns the book that data holds, or nil if that has to be parsed.
func (r *recent) recall(data []byte) *book {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.last.Value(); last != nil && bytes.Equal(last.data, data) {
		return last.book.clone()
	}
	return nil
}

// clone shares the records, which are replaced and never changed.
func (b *book) clone() *book {
	return &book{
		Version: b.Version, Owners: maps.Clone(b.Owners), Files: maps.Clone(b.Files), Folders: slices.Clone(b.Folders),
	}
}

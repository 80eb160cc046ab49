package edit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"halofy-agent/hosts/edit/syntax"
	"halofy-agent/protocol/durable"
)

const (
	ledgerVersion = 1
	lockWait      = 30 * time.Second
	lockRetry     = 10 * time.Millisecond
)

// Ledger records what is ours in other programs' files. Any number of
// goroutines and processes may use the same folder. For reading, a nil Ledger
// is an empty one.
type Ledger struct {
	dir    string
	forced bool
	recent *recent
	// These let specs stand in for a crash, or for another writer.
	beforeWrite, beforeRename func()
}

// NewLedger returns the ledger kept in dir, which is made when first needed.
func NewLedger(dir string) *Ledger {
	return &Ledger{dir: dir, recent: new(recent), beforeWrite: func() {}, beforeRename: func() {}}
}

// Forced returns the same ledger, for changes that undo edits to Exact files and Sections once they
// are backed up. What never was ours is still left alone.
func (l *Ledger) Forced() *Ledger {
	forced := *l
	forced.forced = true
	return &forced
}

// book is the content of the ledger's file.
type book struct {
	Version int               `json:"version"`
	Owners  map[string]string `json:"owners"` // with each one's note
	Files   map[string]record `json:"files"`
	Folders []string          `json:"folders,omitempty"` // that we made

	changed bool // since it was read or written
	damaged bool
}

// record is what is ours in one file.
type record struct {
	Format    Format            `json:"format"`
	Shared    bool              `json:"shared,omitempty"`
	Within    string            `json:"within,omitempty"`
	Created   bool              `json:"created,omitempty"`
	Scaffolds []syntax.Scaffold `json:"scaffolds,omitempty"`
	Claims    []claim           `json:"claims"`
}

// Notes returns the note of each owner whose name starts with prefix.
func (l *Ledger) Notes(prefix string) (map[string]string, error) {
	b, err := l.load()
	if err != nil {
		return nil, err
	}
	notes := map[string]string{}
	for owner, note := range b.Owners {
		if strings.HasPrefix(owner, prefix) {
			notes[owner] = note
		}
	}
	return notes, nil
}

// Paths returns the ledger's own file, and each that it has a record of.
func (l *Ledger) Paths() []string {
	paths := []string{l.path()}
	if b, err := l.load(); err == nil {
		paths = slices.AppendSeq(paths, maps.Keys(b.Files))
	}
	return paths
}

func (l *Ledger) path() string { return filepath.Join(l.dir, "ledger.json") }

func (l *Ledger) load() (*book, error) {
	empty := &book{Version: ledgerVersion, Owners: map[string]string{}, Files: map[string]record{}}
	if l == nil {
		return empty, nil
	}
	data, err := os.ReadFile(l.path())
	if errors.Is(err, fs.ErrNotExist) {
		return empty, nil
	} else if err != nil && !durable.Lost(err) {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	if b := l.recent.recall(data); b != nil {
		return b, nil
	}
	b := &book{}
	err = json.Unmarshal(data, b)
	if durable.Altered(data) {
		b = &book{}
	}
	if b.Version > ledgerVersion {
		return nil, fmt.Errorf("%s was written by a newer halofy-agent; upgrade this one", l.path())
	}
	if err != nil || b.Owners == nil || b.Files == nil {
		empty.damaged = true
		return empty, nil //nolint:nilerr // entries are adopted by their marks
	}
	l.recent.keep(data, b)
	return b, nil
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // a book holds nothing that JSON cannot
	return data
}

func (l *Ledger) save(b *book) error {
	if !b.changed {
		return nil
	}
	if b.damaged { // it may still tell a person which values were overridden
		_ = os.Rename(l.path(), l.path()+".damaged")
	}
	data := durable.Stamp(encode(b))
	if err := durable.WriteFile(l.path(), data, 0o600); err != nil {
		return fmt.Errorf("write the ledger: %w", err)
	}
	b.changed, b.damaged = false, false
	l.recent.keep(data, b)
	return nil
}

func (l *Ledger) lock(ctx context.Context) (*flock.Flock, error) {
	if l == nil {
		return nil, errors.New("no ledger was given, so nothing was changed")
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the ledger's folder: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(l.dir, "ledger.lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("wait for %s, which another halofy-agent may hold: %w", lock.Path(), err)
	}
	return lock, nil
}

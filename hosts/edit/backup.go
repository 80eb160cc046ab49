package edit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/durable"
)

// maxBackups is how many earlier versions of one file are kept.
const maxBackups = 10

// Backups returns the folder with the earlier versions of files that held a person's own text.
// It is outside every folder that a host loads.
func (l *Ledger) Backups() string { return filepath.Join(l.dir, "backups") }

// Edits returns the folder with files as they were before someone's edit of ours was undone. Such a
// copy is the only one, so nothing deletes it.
func (l *Ledger) Edits() string { return filepath.Join(l.dir, "edits") }

// backUp keeps a file as it is, before a step changes it.
func (l *Ledger) backUp(s step) error {
	if !s.backUp && !s.undoes || !s.old.exists() {
		return nil
	}
	// The folder above tells a person which file it was, and the digest keeps two such apart.
	name := strings.TrimLeft(filepath.Base(filepath.Dir(s.path)), ".") + "-" + protocol.Digest(s.path)[:8]
	folder := filepath.Join(l.Backups(), name)
	if s.undoes {
		folder = filepath.Join(l.Edits(), name)
	}
	copied := filepath.Join(folder, time.Now().UTC().Format("20060102T150405.000000Z-")+filepath.Base(s.path))
	err := os.MkdirAll(folder, 0o700)
	if err == nil {
		err = durable.WriteFile(copied, []byte(s.old.text), 0o600)
	}
	if err != nil {
		return fmt.Errorf("back up %s: %w", s.path, err)
	}
	if s.undoes {
		return nil
	}
	kept, err := os.ReadDir(folder)
	slices.Reverse(kept)
	for _, old := range kept[min(len(kept), maxBackups):] {
		err = errors.Join(err, os.Remove(filepath.Join(folder, old.Name())))
	}
	return err
}

package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// maxAttempts is how often an edit is worked out anew for a file that its program keeps writing.
	maxAttempts = 8
	retryPause  = 25 * time.Millisecond
)

// Apply makes files hold the owner's entries, in the order given, and withdraws
// all that the owner had besides. Notes gives note back. It reports whether it
// had anything to do; if not, it has only read.
func (l *Ledger) Apply(ctx context.Context, owner, note string, files ...File) (bool, error) {
	changed, err := l.run(ctx, request{owner: owner, note: note, files: files})
	if err == nil {
		err = checkShared(files)
	}
	return changed, err
}

// Remove withdraws all that the owner has. In case the ledger was lost, it also
// looks for the owner's entries in files. What it cannot clear stays in the ledger.
func (l *Ledger) Remove(ctx context.Context, owner string, files ...File) error {
	_, err := l.run(ctx, request{owner: owner, files: files, remove: true})
	return err
}

// Pending returns the paths that Apply would change, and changes nothing.
func (l *Ledger) Pending(owner string, files ...File) ([]string, error) {
	b, err := l.load()
	if err != nil {
		return nil, err
	}
	steps, skipped, err := b.plan(request{owner: owner, files: files})
	var paths []string
	for _, s := range steps {
		if s.writes() {
			paths = append(paths, s.path)
		}
	}
	if err = cmp.Or(err, skipped); err == nil && len(paths) == 0 {
		err = checkShared(files)
	}
	return paths, err
}

func (l *Ledger) run(ctx context.Context, r request) (bool, error) {
	r.forced = l != nil && l.forced
	if needed, err := l.needed(r); !needed {
		return false, err
	}
	lock, err := l.lock(ctx)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	b, err := l.load()
	if err != nil {
		return false, err
	}
	for attempt := 1; ; attempt++ {
		err := l.attempt(b, r)
		if !errors.Is(err, errRaced) || attempt == maxAttempts {
			return true, err
		}
		select {
		case <-time.After(time.Duration(attempt) * retryPause):
		case <-ctx.Done():
			return true, err
		}
	}
}

// needed says whether a request would change a file or the ledger. It takes no lock.
func (l *Ledger) needed(r request) (bool, error) {
	b, err := l.load()
	if err != nil {
		return false, err
	}
	steps, skipped, err := b.plan(r)
	for _, s := range steps {
		b.enter(r, s.path, s.after)
	}
	return slices.ContainsFunc(steps, step.writes) || b.changed, cmp.Or(err, skipped)
}

func (l *Ledger) attempt(b *book, r request) error {
	steps, failed, err := b.plan(r)
	if err != nil {
		return err
	}
	clearLeftovers(steps)
	// One write of the ledger covers every file, so that many files do not cost their square.
	priors := make([]record, len(steps))
	for i, s := range steps {
		if priors[i] = b.Files[s.path]; s.writes() {
			b.enter(r, s.path, s.either())
			b.addFolders(s.folders)
		}
	}
	if err := l.save(b); err != nil {
		return err
	}
	stopped := false
	for i, s := range steps {
		if stopped {
			b.enter(r, s.path, priors[i])
			continue
		}
		switch err := l.carryOut(s); {
		case err == nil:
			b.enter(r, s.path, s.after)
		case errors.Is(err, errRaced):
			b.enter(r, s.path, priors[i]) // what was planned says nothing about the file as it is now
			failed, stopped = errors.Join(failed, fmt.Errorf("%s: %w", s.path, err)), !r.remove
		default:
			failed, stopped = errors.Join(failed, err), !r.remove
		}
	}
	b.removeFolders()
	return errors.Join(failed, l.save(b))
}

func (l *Ledger) carryOut(s step) error {
	if !s.writes() {
		return nil
	}
	if err := l.backUp(s); err != nil {
		return err
	}
	l.beforeWrite()
	return s.write(l.beforeRename)
}

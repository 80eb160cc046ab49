package edit

import (
	"cmp"
	"context"
	"slices"
)

// MaxBatch is how many owners' changes are made under one hold of the lock.
const MaxBatch = 32

// Change is the arguments of Apply.
type Change struct {
	Owner, Note string
	Files       []File
}

// Apply makes files hold the owner's entries, in the order given, and withdraws
// all that the owner had besides. Notes gives note back. It reports whether it
// had anything to do; if not, it has only read.
func (l *Ledger) Apply(ctx context.Context, owner, note string, files ...File) (bool, error) {
	j := &job{request: request{owner: owner, note: note, files: files}}
	l.run(ctx, j)
	return j.worked, j.err
}

// Remove withdraws all that the owner has. In case the ledger was lost, it also
// looks for the owner's entries in files. What it cannot clear stays in the ledger.
func (l *Ledger) Remove(ctx context.Context, owner string, files ...File) error {
	j := &job{request: request{owner: owner, files: files, remove: true}}
	l.run(ctx, j)
	return j.err
}

// ApplyAll is Apply for each of several owners, and returns each one's error. They share the writes
// of the ledger, which would otherwise cost the square of their number.
func (l *Ledger) ApplyAll(ctx context.Context, changes []Change) []error {
	jobs := make([]*job, len(changes))
	for i, c := range changes {
		jobs[i] = &job{request: request{owner: c.Owner, note: c.Note, files: c.Files}}
	}
	return l.runAll(ctx, jobs)
}

// RemoveAll is the same for Remove.
func (l *Ledger) RemoveAll(ctx context.Context, owners []string) []error {
	jobs := make([]*job, len(owners))
	for i, owner := range owners {
		jobs[i] = &job{request: request{owner: owner, remove: true}}
	}
	return l.runAll(ctx, jobs)
}

func (l *Ledger) runAll(ctx context.Context, jobs []*job) (errs []error) {
	for batch := range slices.Chunk(jobs, MaxBatch) {
		l.run(ctx, batch...)
		for _, j := range batch {
			errs, j.steps = append(errs, j.err), nil
		}
	}
	return errs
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

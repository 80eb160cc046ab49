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

// job is a request on its way.
type job struct {
	request
	steps  []step
	priors []record // what the ledger had for each step's file
	worked bool
	err    error
}

func (l *Ledger) run(ctx context.Context, jobs ...*job) {
	if needed := l.needed(jobs); len(needed) > 0 {
		l.work(ctx, needed)
	}
	for _, j := range jobs {
		if j.err == nil && !j.remove {
			j.err = checkShared(j.files)
		}
	}
}

// needed returns the jobs that would change a file or the ledger. It takes no lock.
func (l *Ledger) needed(jobs []*job) (needed []*job) {
	b, err := l.load()
	if err != nil {
		fail(jobs, err)
		return nil
	}
	for _, j := range jobs {
		j.forced, b.changed = l != nil && l.forced, false
		steps, skipped, err := b.plan(j.request)
		for _, s := range steps {
			b.enter(j.request, s.path, s.after)
		}
		if slices.ContainsFunc(steps, step.writes) || b.changed {
			needed = append(needed, j)
		} else {
			j.err = cmp.Or(err, skipped)
		}
	}
	return needed
}

func fail(jobs []*job, err error) {
	for _, j := range jobs {
		if err != nil {
			j.err = errors.Join(j.err, err)
		}
	}
}

func (l *Ledger) work(ctx context.Context, jobs []*job) {
	lock, err := l.lock(ctx)
	if err != nil {
		fail(jobs, err)
		return
	}
	defer lock.Close()
	b, err := l.load()
	if err != nil {
		fail(jobs, err)
		return
	}
	for attempt := 1; ; attempt++ {
		for rest := jobs; len(rest) > 0; {
			rest = l.attempt(b, rest)
		}
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !errors.Is(j.err, errRaced) })
		if len(jobs) == 0 || attempt == maxAttempts {
			return
		}
		select {
		case <-time.After(time.Duration(attempt) * retryPause):
		case <-ctx.Done():
			return
		}
	}
}

// attempt does jobs as far as no two meet in a file, and returns the rest. One write of the ledger
// before and one after cover every file.
func (l *Ledger) attempt(b *book, jobs []*job) (rest []*job) {
	var planned []*job
	taken := map[string]bool{}
	for i, j := range jobs {
		steps, skipped, err := b.plan(j.request)
		if slices.ContainsFunc(steps, func(s step) bool { return taken[s.old.path] }) {
			rest = jobs[i:]
			break
		}
		if j.worked, j.err = true, cmp.Or(err, skipped); err != nil {
			continue
		}
		clearLeftovers(steps)
		j.steps, j.priors, planned = steps, make([]record, len(steps)), append(planned, j)
		for i, s := range steps {
			if taken[s.old.path], j.priors[i] = true, b.Files[s.path]; s.writes() {
				b.enter(j.request, s.path, s.either())
				b.addFolders(s.folders)
			}
		}
	}
	err := l.save(b)
	if err == nil && len(planned) > 0 {
		for _, j := range planned {
			l.finish(b, j)
		}
		b.removeFolders()
		err = l.save(b)
	}
	fail(planned, err)
	return rest
}

// finish writes a job's files, and enters how each came out.
func (l *Ledger) finish(b *book, j *job) {
	stopped := false
	for i, s := range j.steps {
		if stopped {
			b.enter(j.request, s.path, j.priors[i])
			continue
		}
		switch err := l.carryOut(s); {
		case err == nil:
			b.enter(j.request, s.path, s.after)
		case errors.Is(err, errRaced):
			b.enter(j.request, s.path, j.priors[i]) // what was planned says nothing about the file as it is now
			j.err, stopped = errors.Join(j.err, fmt.Errorf("%s: %w", s.path, err)), !j.remove
		default:
			j.err, stopped = errors.Join(j.err, err), !j.remove
		}
	}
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

package transcript

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	"halofy-agent/hosts"
)

// abandoned is how long a session's files stay unchanged before it is taken for
// killed. Until then its process may yet write a total.
const abandoned = 24 * time.Hour

// audit is how far a session's running totals have been reported.
type audit struct {
	Settled string `json:"settled,omitempty"` // the id of the last total reported
	Due     bool   `json:"due,omitempty"`     // there is a later one
	Open    bool   `json:"open,omitempty"`    // there are errands that no total covers
}

func (a *audit) observe(note hosts.Note) {
	a.Due = a.Due || note.Total != nil
	a.Open = a.Open || note.Compaction != "" || note.Title != ""
}

// audit reports what only the running totals tell. It reads the session's files
// anew, which happens once for each time that a host exits.
func (r *reading) audit(dir folder, files []hosts.Transcript) error {
	state, killed := r.after.Audit, time.Since(r.modified) > abandoned
	if !state.Due && (!state.Open || !killed) {
		return nil
	}
	var l ledger
	c := &clerk{host: r.host, dir: dir}
	for _, file := range files {
		b, err := c.read(context.Background(), r.session, file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case file.Agent != "":
			l.agents = append(l.agents, b)
		case l.own == nil || b.modified.After(l.own.modified):
			l.own = b
		}
	}
	if l.own == nil {
		return nil
	}
	l.relatives = func(start time.Time) []*book { return c.relatives(l.own.Path, start) }

	closings := l.own.closings
	records, open := l.settle(1 + slices.IndexFunc(closings, func(c closing) bool { return c.ID == state.Settled }))
	if killed {
		records, open = append(records, open...), nil
	}
	r.add(records, "")
	r.after.Audit, r.advanced = audit{Open: len(open) > 0}, true
	if len(closings) > 0 {
		r.after.Audit.Settled = closings[len(closings)-1].ID
	}
	return nil
}

// relatives reads the other sessions that were written to since start. One that
// cannot be read is as good as gone.
func (c *clerk) relatives(own string, start time.Time) (books []*book) {
	group := path.Dir(own)
	entries, _ := fs.ReadDir(c.dir, group)
	for _, entry := range entries {
		file := hosts.Transcript{Path: path.Join(group, entry.Name())}
		owner, ok := c.host.Owner(file.Path)
		if !ok || file.Path == own {
			continue
		}
		if info, err := c.dir.Stat(file.Path); err != nil || info.ModTime().Before(start) {
			continue
		}
		if b, err := c.read(context.Background(), owner.Session, file); err == nil && b.began(start) {
			books = append(books, b)
		}
	}
	return books
}

func (b *book) began(start time.Time) bool {
	return slices.ContainsFunc(b.closings, func(c closing) bool { return c.Start.Equal(start) })
}

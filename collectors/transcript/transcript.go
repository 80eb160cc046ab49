// Package transcript reads what is new in a session's transcript. A host's adapter
// says where the files are and what a line means; this package does the rest.
//
// It runs as the account, on files that a coding agent can write. So it never
// opens a path from a payload, stays inside the host's own folder, and reads only
// regular files (folder.go). It keeps nothing between calls: the caller stores the
// cursor together with the records (cursor.go). Reading anything twice is harmless,
// because a record's Native does not depend on where in a file it was found; that
// is also how a truncated or replaced file is dealt with (file.go, lines.go).
//
// Some requests show only in a running total that a host writes as it exits. For
// those, a session's files are read whole into books (book.go), sorted into runs
// (ledger.go) and subtracted from the total (remainder.go). audit.go does that for
// a session that is being followed, and survey.go for all that a profile holds.
package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Session names a conversation.
type Session struct {
	ID      string   `json:"id"`
	Profile string   `json:"profile"`          // the host's settings folder
	Agents  []string `json:"agents,omitempty"` // the subagents that hooks have named
}

// Batch is what one call to Read found.
type Batch struct {
	Records []hosts.Record `json:"records,omitempty"`
	// Cursor is for the next call. It is the one passed in, if nothing was new.
	Cursor json.RawMessage `json:"cursor,omitempty"`
	// Found is false only if the transcript certainly does not exist.
	Found bool `json:"found"`
	// More means that the caller should read again at once.
	More bool `json:"more,omitempty"`
}

// Read returns the records that follow cursor, which is empty at first. A file
// that cannot be read is an error, but only once the session's others are done.
func Read(host hosts.Transcriber, s Session, cursor json.RawMessage) (Batch, error) {
	batch, err := read(host, s, cursor)
	if err != nil {
		return Batch{}, fmt.Errorf("cannot read the transcript of session %.64q: %w", s.ID, err)
	}
	return batch, nil
}

func read(host hosts.Transcriber, s Session, stored json.RawMessage) (Batch, error) {
	switch {
	case unsafeID(s.ID):
		return Batch{}, errors.New("an id may hold only letters, digits, - and _")
	case !filepath.IsAbs(s.Profile):
		return Batch{}, fmt.Errorf("the profile %q is not an absolute path", s.Profile)
	}
	r := reading{host: host, session: s.ID, before: decodeCursor(stored), usage: map[string]*event.Tokens{}}
	search := hosts.Search{Session: s.ID, Agents: slices.DeleteFunc(slices.Clone(s.Agents), unsafeID)}

	// Start where the session was last time, which spares a search of the others.
	names := host.TranscriptFolders()
	if i := slices.Index(names, r.before.Folder); i > 0 {
		names[0], names[i] = names[i], names[0]
	}
	var failure error
	for _, name := range names {
		search.Known = r.before.known(name)
		found, err := r.folder(s.Profile, name, search)
		switch {
		case !found:
			failure = cmp.Or(failure, err)
		case r.advanced:
			cursor, failed := json.Marshal(r.after)
			return Batch{Records: r.records, Cursor: cursor, Found: true, More: r.full() || err != nil}, failed
		default:
			return Batch{Cursor: stored, Found: true}, err
		}
	}
	return Batch{Cursor: stored}, failure
}

// folder reads the session's files in one of the host's folders.
func (r *reading) folder(profile, name string, search hosts.Search) (found bool, failure error) {
	dir, err := openFolder(filepath.Join(profile, name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer dir.root.Close()

	files, failure := r.host.Locate(dir, search)
	r.after = cursor{Version: cursorVersion, Folder: name, Audit: r.before.Audit}
	for _, file := range files {
		mark := r.before.find(file)
		if !r.full() {
			if err := r.file(dir, &mark); !errors.Is(err, fs.ErrNotExist) {
				failure = cmp.Or(failure, err)
			}
		}
		// Knowing of a file is progress too: it spares the next search.
		r.advanced = r.advanced || !slices.Contains(search.Known, file)
		r.after.Files = append(r.after.Files, mark)
	}
	if failure == nil && !r.full() {
		failure = r.audit(dir, files)
	}
	if failure != nil && len(r.records) == 0 && r.scanned == 0 {
		r.advanced = false
	}
	return len(files) > 0, failure
}

func unsafeID(id string) bool {
	const maxID = 128
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return id == "" || len(id) > maxID || strings.Trim(id, allowed) != ""
}

package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"halofy-agent/protocol"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/admin"
)

// MaxMemoriesADay is how many memories one person may add in 24 hours.
const MaxMemoriesADay = 5000

// Note is a memory to be written.
type Note struct {
	memory.Note
	Happened time.Time // what EventTime says
}

// Remember stores notes, all or none. One that its namespace has already gains a source instead.
func (s *Store) Remember(ctx context.Context, a Asker, notes ...Note) (written []memory.Written, err error) {
	err = s.writing(ctx, func(c conn) error {
		var today int
		if err := c.row(`SELECT count(*) FROM memories WHERE person = $1 AND written > $2`,
			a.person, c.now-int64(24*time.Hour)).Scan(&today); err != nil {
			return err
		}
		if today+len(notes) > MaxMemoriesADay {
			return admin.Refuse(admin.RateLimited, "one person may save %d memories a day; try tomorrow", MaxMemoriesADay)
		}
		for _, note := range notes {
			one, err := s.remember(c, a, note)
			if err != nil {
				return err
			}
			written = append(written, one)
		}
		return nil
	})
	return written, err
}

func (s *Store) remember(c conn, a Asker, note Note) (w memory.Written, err error) {
	space := a.space(note.Scope)
	_, w.Namespace = describeSpace(space, a.Person.Email)
	if note.Scope == memory.Org && space != a.Person.Team {
		rights, err := c.rightsOf(a.Account)
		if err != nil {
			return w, err
		}
		if !rights.Allow(admin.Manage, space) {
			return w, admin.Refuse(admin.Forbidden,
				"only an administrator of %s may write for all of it; use the scope team", space)
		}
	}
	if err := s.makeWay(c, a, note); err != nil {
		return w, err
	}
	var row int64
	if row, w.ID, w.Merged, err = s.addMemory(c, a, space, note); err != nil {
		return w, err
	}
	if err := c.exec(`INSERT INTO memory_sources VALUES ($1, $2, $3, $4, $5, 1) ON CONFLICT (memory, person, host)
		DO UPDATE SET session = $4, latest = $5, times = memory_sources.times + 1`,
		row, a.person, a.Host, a.Session, c.now); err != nil {
		return w, err
	}
	outcome := "stored for " + string(note.Scope)
	if w.Merged {
		outcome = "merged for " + string(note.Scope)
	}
	if note.Supersedes != "" && note.Supersedes != w.ID {
		if err := s.supersede(c, a, space, note.Supersedes, w.ID); err != nil {
			return w, err
		}
		w.Supersedes, outcome = note.Supersedes, outcome+", superseding "+note.Supersedes
	}
	return w, c.auditMemory(a, memory.Write, w.ID, outcome)
}

// makeWay keeps a correction of no more than case, spacing or type from merging with what it corrects.
func (s *Store) makeWay(c conn, a Asker, note Note) error {
	if note.Supersedes == "" {
		return nil
	}
	old, err := s.visibleMemory(c, a, note.Supersedes)
	if err != nil || old.Content == note.Content && old.Type == note.Type {
		return err
	}
	return c.exec(`UPDATE memories SET digest = $1 WHERE id = $2`, []byte(old.ID), old.row)
}

// addMemory returns the row and id of a new memory, or of the valid one that says the same.
// If that is a mere fact, it takes the note's type.
func (s *Store) addMemory(c conn, a Asker, space string, note Note) (row int64, id string, merged bool, err error) {
	box, err := s.master.Box(a.dataKey, a.Person.ID)
	if err != nil {
		return 0, "", false, err
	}
	gist := "verbatim " + note.Content
	if !note.Verbatim { // case, spacing and a last full stop make no other memory
		words := strings.Fields(strings.ToLower(norm.NFC.String(strings.TrimPrefix(note.Content, "\ufeff"))))
		gist = "gist " + strings.TrimSuffix(strings.Join(words, " "), ".")
	}
	fresh, happened := newID("mem"), sql.NullInt64{Int64: note.Happened.UnixNano(), Valid: !note.Happened.IsZero()}
	// The same thing at two times is two memories.
	digest := keyedHash(s.master.Derive("memory digests"), space, gist, note.Happened.UTC().String())[:16]
	err = c.row(`INSERT INTO memories (uid, space, person, team, type, written, happened, digest, terms, sealed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (space, digest) WHERE ended IS NULL
		DO UPDATE SET type = CASE WHEN memories.type = $11 THEN excluded.type ELSE memories.type END RETURNING id, uid`,
		fresh, space, a.person, a.team, note.Type, c.now, happened, digest,
		s.memoryHasher().Terms(space, note.Content), box.Seal([]byte(note.Content), fresh), memory.Fact).Scan(&row, &id)
	return row, id, id != fresh, err
}

// supersede ends a memory's validity. It is kept, with its sources, and leaves ordinary searches.
func (s *Store) supersede(c conn, a Asker, space, id, successor string) error {
	old, err := s.visibleMemory(c, a, id)
	switch {
	case err != nil:
		return err
	case old.SupersededBy == successor: // the same correction again
		return nil
	case old.space != space:
		return admin.Refuse(admin.Forbidden, "%s is in %s, and a correction must be written to the same place; "+
			"use the scope %s, or ask someone who writes there", id, old.Namespace, old.Scope)
	}
	err = c.row(`UPDATE memories SET ended = $1, successor = $2, terms = $3 WHERE id = $4 AND ended IS NULL RETURNING id`,
		c.now, successor, s.memoryHasher().Terms(superseded(space), old.Content), old.row).Scan(&old.row)
	if errors.Is(err, sql.ErrNoRows) {
		return admin.Refuse(protocol.InvalidRequest, "%s is superseded already; mem_read tells by what, so correct that", id)
	}
	return err
}

package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"halofy-agent/protocol/durable"
)

const (
	// restrictionsFile, in the data folder, is what a database that is put back must not forget.
	restrictionsFile   = "restrictions"
	restrictionsFormat = 1

	// restricting is the actions of the audit log after which that file is out of date.
	restricting = `('hold.place', 'hold.release', 'retention.set', 'key.revoke', 'key.logout', 'device.revoke',
		'token.revoke', 'apitoken.revoke', 'person.offboard', 'person.reinstate', 'person.erase',
		'role.set', 'group.map', 'group.unmap', 'sink.set', 'sink.remove')`
)

// restrictions is who was shut out, what was held and what was allowed, as of an entry of the audit log.
// An older database would undo those decisions. Repeating them never gives anyone more.
type restrictions struct {
	Format int                 `json:"version"`
	Log    []byte              `json:"log"`   // the link of its first entry
	AsOf   string              `json:"as_of"` // a checkpoint
	Rows   map[string][]string `json:"rows"`  // by restriction.table; no address is among them
}

// noteRestrictions saves them as of the newest entry, if one that follows an earlier one has changed them.
func (s *Store) noteRestrictions(c conn, earlier, newest checkpoint) error {
	var changed bool
	err := c.row(`SELECT EXISTS (SELECT 1 FROM audit WHERE id > $1 AND action IN `+restricting+`)`, earlier.id).
		Scan(&changed)
	if _, absent := os.Stat(s.restrictionsPath()); err != nil || !changed && absent == nil {
		return err
	}
	return s.saveRestrictions(c, newest)
}

func (s *Store) restrictionsPath() string { return filepath.Join(s.dir, restrictionsFile) }

func (s *Store) saveRestrictions(c conn, newest checkpoint) (err error) {
	r := restrictions{Format: restrictionsFormat, AsOf: newest.String(), Rows: map[string][]string{}}
	if err := c.row(`SELECT (SELECT link FROM audit WHERE id = 1)`).Scan(&r.Log); err != nil {
		return err
	}
	for _, kind := range restrictionKinds() {
		if r.Rows[kind.table], err = kind.rows(c); err != nil {
			return err
		}
	}
	plain, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return durable.WriteFile(s.restrictionsPath(), s.master.Wrap(plain, restrictionsFile), 0o600)
}

// savedRestrictions returns none, as of the start of every log, if there is no file.
func (s *Store) savedRestrictions() (r restrictions, _ error) {
	path := s.restrictionsPath()
	sealed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	plain, err := s.master.Unwrap(sealed, restrictionsFile)
	if err != nil || json.Unmarshal(plain, &r) != nil || r.Format != restrictionsFormat {
		return r, fmt.Errorf("%s is damaged, or is from another server or a later release; "+
			"use another copy, or delete it and check the holds, revocations and roles yourself", path)
	}
	return r, nil
}

// RepeatRestrictions imposes those of the data folder if the database is from before them, and reports whether it was.
func (s *Store) RepeatRestrictions(ctx context.Context) (repeated bool, err error) {
	saved, err := s.savedRestrictions()
	if err != nil {
		return false, err
	}
	asOf, _ := parseCheckpoint(saved.AsOf)
	if known, err := s.reading(ctx).holds(asOf); known || err != nil {
		return false, err
	}
	// A server that has lost its database starts on an empty one. The file must outlast that, for the restore.
	if same, err := s.reading(ctx).holds(checkpoint{1, saved.Log}); !same {
		return false, err
	}
	if err := s.announcing(ctx, func(c conn) error {
		for _, kind := range restrictionKinds() {
			if err := kind.repeat(c, saved.Rows[kind.table]); err != nil {
				return fmt.Errorf("bringing the table %s up to date: %w", kind.table, err)
			}
		}
		if err := c.rank(`IN (SELECT id FROM people WHERE role <> 'member')`); err != nil {
			return err
		}
		return c.audit("server", "database.restrict", asOf.String(), "as the data folder had them")
	}); err != nil {
		return false, err
	}
	// The file must move on with this log, or the next start would undo what is decided from now on.
	return true, s.snapshot(ctx, func(c conn) error {
		newest, err := c.newestEntry()
		if err != nil {
			return err
		}
		return s.saveRestrictions(c, newest)
	})
}

package store

import (
	"bytes"
	"context"
	"crypto/hmac"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/durable"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

const (
	// checkpointFile, in the data folder, names the newest entry that this server has seen.
	// The chain alone cannot tell a log from an earlier, genuine state of itself.
	checkpointFile   = "audit.checkpoint"
	checkpointFormat = "v1:%d:%x"

	problemsShown = 20
)

// checkpoint names an entry, and through its link all before it.
type checkpoint struct {
	id   int64
	link []byte
}

func (p checkpoint) String() string { return fmt.Sprintf(checkpointFormat, p.id, p.link) }

// parseCheckpoint reads the empty text as the start of every log.
func parseCheckpoint(text string) (p checkpoint, ok bool) {
	text = strings.ToLower(admin.ReadToken([]byte(text)))
	_, _ = fmt.Sscanf(text, checkpointFormat, &p.id, &p.link) // judged by what it reads back as
	return p, text == "" || p.id > 0 && len(p.link) == 32 && p.String() == text
}

func (s *Store) ownCheckpoint() (checkpoint, error) {
	path := filepath.Join(s.dir, checkpointFile)
	text, err := input.Text(path, input.MaxSmall)
	if errors.Is(err, fs.ErrNotExist) {
		return checkpoint{}, nil
	}
	p, ok := parseCheckpoint(string(text))
	if err == nil && !ok {
		err = fmt.Errorf("%s is damaged; delete it, and the server writes a new one", path)
	}
	return p, err
}

// holds reports whether the log still has the entry that p names.
func (c conn) holds(p checkpoint) (bool, error) {
	var link []byte
	err := c.row(`SELECT (SELECT link FROM audit WHERE id = $1)`, p.id).Scan(&link)
	return bytes.Equal(link, p.link), err
}

func (c conn) newestEntry() (p checkpoint, err error) {
	err = c.row(`SELECT a.id, a.link FROM audit a JOIN audit_head h ON a.id = h.entries`).Scan(&p.id, &p.link)
	return p, err
}

const rolledBack = "the log no longer has entry %d as this server saw it; " +
	"if you put an older database back yourself, delete " + checkpointFile + " in the data folder"

// NoteCheckpoint moves this server's checkpoint, and its restrictions, up to the newest entry,
// unless the log has lost the last one.
func (s *Store) NoteCheckpoint(ctx context.Context) error {
	own, err := s.ownCheckpoint()
	if err != nil {
		return err
	}
	return s.snapshot(ctx, func(c conn) error {
		if held, err := c.holds(own); err != nil {
			return err
		} else if !held {
			return fmt.Errorf(rolledBack, own.id)
		}
		newest, err := c.newestEntry()
		if errors.Is(err, sql.ErrNoRows) || err == nil && newest.id <= own.id {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.noteRestrictions(c, own, newest); err != nil {
			return err
		}
		return durable.WriteFile(filepath.Join(s.dir, checkpointFile), []byte(newest.String()+"\n"), 0o600)
	})
}

// VerifyAudit checks every entry, that none is missing, and that the log leads
// through this server's checkpoint and the one that is given.
func (s *Store) VerifyAudit(ctx context.Context, check admin.AuditCheck) (admin.AuditReport, error) {
	given, ok := parseCheckpoint(check.Checkpoint)
	if !ok {
		return admin.AuditReport{}, admin.Refuse(protocol.InvalidRequest,
			"%.100q is not a checkpoint; give one that `halofyctl audit verify` printed", check.Checkpoint)
	}
	v := verifier{key: s.chain()}
	own, err := s.ownCheckpoint() // first, so that it is no newer than the snapshot
	if err != nil {
		own = checkpoint{}
		v.object("%v", err)
	}
	err = s.snapshot(ctx, func(c conn) error {
		return errors.Join(v.walk(c), v.expect(c, own, rolledBack),
			v.expect(c, given, "the log does not have entry %d as the checkpoint names it"))
	})
	if v.Intact = err == nil && v.Problems == nil; v.Intact && v.last.id > 0 {
		v.Checkpoint = v.last.String()
	}
	return v.AuditReport, err
}

// verifier goes on past a break in the chain, so that one does not hide the next.
type verifier struct {
	admin.AuditReport
	key  chain
	last checkpoint
}

func (v *verifier) object(format string, args ...any) {
	if len(v.Problems) < problemsShown {
		v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
	}
}

func (v *verifier) walk(c conn) error {
	if err := c.each(v.entry, `SELECT `+auditColumns+` FROM audit ORDER BY id`); err != nil {
		return err
	}
	var entries int64
	var seal []byte
	err := c.row(`SELECT entries, seal FROM audit_head`).Scan(&entries, &seal)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if entries != v.last.id || !hmac.Equal(seal, v.key.seal(v.last.link)) {
		v.object("the log does not end where the server left it: entries after %d were removed, or others added", v.last.id)
	}
	return nil
}

func (v *verifier) entry(row scanner) error {
	var e auditEntry
	if err := e.scan(row); err != nil {
		return err
	}
	switch {
	case e.id > v.last.id+1:
		v.object("entries %d to %d are missing", v.last.id+1, e.id-1)
	case !hmac.Equal(e.link, v.key.link(v.key.seal(v.last.link), e)):
		v.object("entry %d does not follow from the one before: it was changed or added, or others were removed", e.id)
	case !v.key.vouchesFor(e):
		v.object("entry %d was changed", e.id)
	}
	if v.Entries++; e.amendment != nil {
		v.Amended++
	}
	v.last = checkpoint{e.id, e.link}
	return nil
}

func (v *verifier) expect(c conn, p checkpoint, otherwise string) error {
	held, err := c.holds(p)
	if !held {
		v.object(otherwise, p.id)
	}
	return err
}

package store

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"halofy-agent/protocol/durable"
	"halofy-agent/server/store/dump"
	"halofy-agent/server/vault"
)

const backupFormat = 1

// backupHeader is a backup's first line. The rest is a dump, compressed, and
// sealed under the master key and this line.
type backupHeader struct {
	Format int       `json:"halofy_backup"`
	ID     string    `json:"id"`
	Made   time.Time `json:"made"`
	Schema int64     `json:"schema"`
}

// Backup writes the database to a new file, and reads that back. Servers may be running.
func Backup(ctx context.Context, from Config, path string, apply bool) (Transfer, error) {
	if err := checkBackupPath(from.Dir, path); err != nil {
		return Transfer{}, err
	}
	return copying(ctx, from, func(s *Store, c conn, t *Transfer) (err error) {
		if !apply {
			t.Tables, err = dump.Count(ctx, s.db, c.db)
			return err
		}
		err = durable.Replace(path, func(file *os.File) error {
			if err := s.writeBackup(c, file, t); err != nil {
				return err
			}
			if _, err := file.Seek(0, io.SeekStart); err != nil {
				return err
			}
			if read, err := s.checkBackup(file); err != nil || !slices.Equal(read.Tables, t.Tables) {
				return errors.Join(errors.New("the backup did not read back as it was written; check the disk"), err)
			}
			return checkBackupPath(from.Dir, path)
		})
		if t.Applied = err == nil; !t.Applied {
			return err
		}
		if err := s.writing(ctx, func(c conn) error {
			return c.audit("server", "database.backup", t.Made.Format(time.RFC3339), "to "+filepath.Base(path))
		}); err != nil {
			t.Unaudited = err.Error() // as on a standby, which is a good place to take a backup from
		}
		return nil
	})
}

func checkBackupPath(dataDir, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is never written over; name a new file", path)
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("%w; name a file in a folder that exists", err)
	}
	if data, err := os.Stat(dataDir); err == nil && os.SameFile(folder, data) {
		return errors.New("a backup in the data folder would lie beside its key, and be lost with it; name another folder")
	}
	return nil
}

func (s *Store) writeBackup(c conn, file io.Writer, t *Transfer) error {
	header, err := json.Marshal(backupHeader{backupFormat, rand.Text(), t.Made, t.Schema})
	if err != nil {
		return err
	}
	header = append(header, '\n')
	if _, err := file.Write(header); err != nil {
		return err
	}
	return s.master.Sealing(file, string(header), func(w io.Writer) (err error) {
		zip, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		t.Tables, err = dump.Write(c.ctx, s.db, c.db, zip)
		return errors.Join(err, zip.Close())
	})
}

// openBackup returns the dump in a backup.
func (s *Store) openBackup(file io.Reader) (t Transfer, tables io.Reader, err error) {
	var header backupHeader
	r := bufio.NewReader(file)
	line, err := r.ReadSlice('\n')
	switch {
	case err != nil || json.Unmarshal(line, &header) != nil || header.Format == 0:
		return t, nil, errors.New("it is not a file that `halofy-server backup` wrote")
	case header.Format != backupFormat:
		return t, nil, errors.New("a later release made it; upgrade halofy-server")
	case nanoseconds(header.Made) <= absurdTime || header.Made.After(s.now().Add(24*time.Hour)):
		return t, nil, fmt.Errorf("it is dated %s and this computer's clock says %s, so retention would go wrong; "+
			"correct the clock, or use another backup", header.Made.Format(time.DateOnly), s.now().Format(time.DateOnly))
	}
	if err := schema().Check(header.Schema); err != nil {
		return t, nil, err
	}
	tables, err = gzip.NewReader(s.master.Opening(r, string(line)))
	return Transfer{Made: header.Made, Schema: header.Schema}, tables, err
}

func (s *Store) checkBackup(file io.Reader) (Transfer, error) {
	t, tables, err := s.openBackup(file)
	if err == nil {
		t.Tables, err = dump.Check(tables)
	}
	return t, err
}

// Restore fills an empty database from a backup. A preview reads and checks all of the file.
func Restore(ctx context.Context, to Config, path string, apply bool) (Transfer, error) {
	s, err := checkVacant(ctx, to)
	if err != nil {
		return Transfer{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return Transfer{}, fmt.Errorf("%w; name the backup's file", err)
	}
	defer file.Close()
	t, err := s.checkBackup(file)
	if errors.Is(err, vault.ErrSealed) || errors.Is(err, vault.ErrCut) {
		err = fmt.Errorf("%w; it is damaged, or master.key is not that of the server that made it", err)
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	if _, err := s.savedRestrictions(); err != nil || !apply {
		return t, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return t, err
	}
	_, tables, err := s.openBackup(file)
	if err != nil {
		return t, err
	}
	// The audit log goes back to the backup's, and says there how far it had come.
	detail := "from a backup"
	if lost, _ := s.ownCheckpoint(); lost.id > 0 { // one that cannot be read says nothing
		detail += "; the log had reached " + lost.String()
	}
	if err := fill(ctx, to, &t, tables, "database.restore", detail); err != nil {
		return t, err
	}
	if err := os.Remove(filepath.Join(to.Dir, checkpointFile)); !errors.Is(err, fs.ErrNotExist) {
		return t, err
	}
	return t, nil
}

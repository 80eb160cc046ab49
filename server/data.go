package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"halofy-agent/protocol/durable"
	"halofy-agent/protocol/input"
	"halofy-agent/server/store"
)

// minAdminToken is the shortest admin token. Wrong ones are not rate limited.
const minAdminToken = 24

// inUse returns the lock that the servers of a data folder share, and that a migration needs for itself.
func inUse(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "serve.lock")) }

// claimData makes the data folder, and marks it as in use until the lock is closed.
func claimData(dir string) (*flock.Flock, error) {
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("the data folder cannot be used: %w; give --data a folder of this account's own", err)
	}
	lock := inUse(dir)
	free, err := lock.TryRLock()
	if err == nil && !free {
		err = errors.New("the database in the data folder is being migrated; wait until that is done")
	}
	return lock, err
}

// openData returns the store and the admin token, making both on the first start.
func openData(ctx context.Context, config store.Config, log *slog.Logger) (*store.Store, string, error) {
	// Two servers that start at once must not each make a key.
	lock := flock.New(filepath.Join(config.Dir, "start.lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, "", err
	}
	defer lock.Close()
	db, err := store.Open(ctx, config)
	if err != nil {
		return nil, "", err
	}
	token, err := adminToken(filepath.Join(config.Dir, "admin.token"), log)
	if err != nil {
		return nil, "", errors.Join(err, db.Close())
	}
	return db, token, nil
}

func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSticky != 0 { // as on /tmp, which must stay open to all
		return fmt.Errorf("%s is shared between accounts", dir)
	}
	return os.Chmod(dir, 0o700)
}

func adminToken(path string, log *slog.Logger) (string, error) {
	token, err := input.Token(path)
	if errors.Is(err, fs.ErrNotExist) {
		token = store.NewSecret("admin")
		log.Info("writing a new admin token", "file", path)
		return token, durable.WriteFile(path, []byte(token+"\n"), 0o600)
	}
	if err == nil && len(token) < minAdminToken {
		err = fmt.Errorf("%s holds under %d characters; delete it, and the server writes a new one", path, minAdminToken)
	}
	return token, err
}

package health

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"halofy-agent/agent/state"
)

// CheckDisk reports why a file cannot be written in a folder, or nil. It leaves nothing
// there, and does not make a folder that is absent.
func CheckDisk(folder string) error {
	f, err := os.CreateTemp(folder, ".doctor.*.tmp")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = f.Write(make([]byte, 4<<10))
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}

// CheckState reports a file of keys that the service cannot read, nor its spare. It does not replace
// such a file as it would a damaged one, since the keys may be whole.
func CheckState(dir state.Dir) error {
	accounts, _ := filepath.Glob(dir.Private("accounts", "*", "account.json"))
	for _, path := range append(accounts, dir.Private("device.json")) {
		_, err := state.Recover[struct{}](path)
		if _, unread := errors.AsType[*fs.PathError](err); unread && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

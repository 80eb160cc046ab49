// Package durable replaces files so that a crash leaves either the old content
// or the new, never a mixture.
//
// What replacing cannot prevent is dealt with on reading: Stamp and Altered reveal a changed
// byte, Lost tells a damaged file from a passing fault, and Sweep clears what a crash left.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Tag comes before the number in a temporary file's name, and tells it from another program's.
const Tag = ".halofy-"

// WriteFile replaces the file at path with data, in one step.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return Replace(path, func(f *os.File) error {
		_, err := f.Write(data)
		return errors.Join(err, f.Chmod(mode))
	})
}

// Replace has fill write a private temporary file, and then moves that to path.
// If fill fails, path is untouched.
func Replace(path string, fill func(*os.File) error) error {
	f, err := temporary(path)
	if err != nil {
		return err
	}
	if err = fill(f); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return err
	}
	SyncDir(filepath.Dir(path))
	return nil
}

// Rehearse fails if Replace could not make its temporary file. It leaves path untouched.
func Rehearse(path string) error {
	f, err := temporary(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

// temporary has a name that is hidden and ends in .tmp, so that no program that loads a whole folder takes it up.
func temporary(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+Tag+"*.tmp")
}

// SyncDir makes the names in a folder durable, where the OS can do that.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync() // Windows and some network file systems refuse, and need none
		_ = dir.Close()
	}
}

package edit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"halofy-agent/protocol/durable"
)

// A program can write its file between our last look at it and our rename. So
// where the OS allows, what a rename displaces is kept, compared, and put back
// if it is news. Elsewhere that instant remains open.

// errPlaced keeps durable.Replace from renaming a file that is in place already.
var errPlaced = errors.New("the file is in place")

// place moves the finished file at temp to the step's path. It returns nil if a plain rename has to do that.
func (s step) place(temp string) error {
	path := s.old.path
	if !s.old.exists() {
		switch err := os.Link(temp, path); { // unlike a rename, it replaces nothing
		case err == nil:
			return errPlaced
		case errors.Is(err, fs.ErrExist):
			return errRaced
		}
		return nil
	}
	if err := exchange(temp, path); errors.Is(err, fs.ErrNotExist) {
		return errRaced
	} else if err != nil {
		return nil //nolint:nilerr // the file system cannot exchange
	}
	theirs, _ := readFile(temp)
	if theirs.text == s.old.text && !theirs.linked {
		return errPlaced
	}
	// Putting it back may in turn displace a still later write, which then has to win.
	for expected := s.text; exchange(temp, path) == nil; {
		displaced, _ := readFile(temp)
		if displaced.text == expected {
			break
		}
		expected, theirs = theirs.text, displaced
	}
	return errRaced
}

// discard deletes the step's file, unless it was written at the last moment.
func (s step) discard() error {
	folder := filepath.Dir(s.path)
	aside := filepath.Join(folder, "."+filepath.Base(s.path)+".removed.tmp")
	if err := os.Rename(s.path, aside); err != nil {
		return err
	}
	defer durable.SyncDir(folder)
	if last, _ := readFile(aside); last.text == s.old.text {
		return os.Remove(aside)
	}
	if err := os.Link(aside, s.path); err != nil && !errors.Is(err, fs.ErrExist) {
		return errors.Join(errRaced, os.Rename(aside, s.path))
	}
	return errors.Join(errRaced, os.Remove(aside))
}

package state

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"halofy-agent/agent/ipc"
	"halofy-agent/protocol/acl"
)

// What signed-in accounts may do with a folder.
const (
	readAll  = "(A;OICI;FRFX;;;AU)"
	listOnly = "(A;;FRFX;;;AU)"
)

// protect replaces what a folder inherits, since any account may write in ProgramData.
func protect(folder string, open bool) error {
	machine, grants := Dir(ipc.Place{}.State()), ""
	switch {
	case folder == string(machine):
		return Reclaim()
	case folder == machine.Public("accounts"):
		grants = listOnly // so that a new file is open to nobody until Only names its reader
	case open:
		grants = readAll
	case !strings.HasPrefix(folder, machine.Private()):
		// Never in the machine's folder: an administrator's coding agent runs with the same SID.
		grants = acl.Full(acl.Me())
	}
	return acl.Set(folder, windows.SE_FILE_OBJECT, grants)
}

// Only lets one account read a file that stays the service's.
func Only(id, _ string) Readers {
	return func(f *os.File) error {
		if id == acl.Me() {
			return acl.Set(f.Name(), windows.SE_FILE_OBJECT, acl.Full(id))
		}
		return acl.Set(f.Name(), windows.SE_FILE_OBJECT, "(A;;FR;;;"+id+")")
	}
}

// Reclaim makes the machine's state folder the system's alone to write. Whatever an
// account put there beforehand, the folder itself included, is moved out unread.
func Reclaim() error {
	root := ipc.Place{}.State()
	if err := evict(root, root); err != nil {
		return err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	// An account may have been quicker, and an empty folder can be made a junction until it is closed.
	if err := acl.Trust(root); err != nil {
		return err
	}
	if err := errors.Join(acl.Set(root, windows.SE_FILE_OBJECT, readAll), acl.Trust(root)); err != nil {
		return err
	}
	entries, err := os.ReadDir(root)
	for _, entry := range entries {
		err = errors.Join(err, evict(filepath.Join(root, entry.Name()), root))
	}
	return err
}

// evict moves what cannot be trusted next to root. A link is moved, not followed.
func evict(path, root string) error {
	err := acl.Trust(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case !errors.Is(err, acl.ErrUntrusted):
		return err
	}
	if moving := os.Rename(path, root+".untrusted-"+rand.Text()[:8]+"-"+filepath.Base(path)); moving != nil {
		return fmt.Errorf("%w (%w)", err, moving)
	}
	return nil
}

package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"halofy-agent/protocol/durable"
)

// settleTime is how long a file that was just emptied is taken to be in the middle of being saved.
const settleTime = 250 * time.Millisecond

var errRaced = errors.New("another program keeps writing the file; try again")

// writable refuses a file that its owner has locked, or that belongs to someone else.
func (s snapshot) writable(file File) error {
	if !s.exists() {
		return nil
	}
	// Machine-wide files are often read-only by custom, and who merely checks them does not own them.
	locked := !file.Shared && s.info.Mode()&0o200 == 0
	if locked || foreign(s.info, s.linked, file.Shared) {
		return readOnly(file.Path, s.path)
	}
	// Only one name would get the new file, and what the person writes later would never reach the others.
	if file.Format == Section && hardLinked(s.info) && len(leftovers(filepath.Dir(s.path))[filepath.Base(s.path)]) == 0 {
		return &Obstacle{
			Cause:  s.path + " has a hard link, which changing it would break.",
			Remedy: "Put a symbolic link in place of that, then run: halofy-agent sync",
		}
	}
	return nil
}

func readOnly(path, resolved string) error {
	if resolved != path {
		path += " leads to " + resolved + ", which"
	}
	return &Obstacle{
		Cause:  path + " is read-only, or belongs to another account.",
		Remedy: "Make the file and its folder writable, or have the tool that manages it add Halofy's entries.",
	}
}

func (s step) mode() fs.FileMode {
	mode := fs.FileMode(0o600)
	switch {
	case s.old.exists() && (!s.after.Shared || !s.after.Created || public(s.old.info)):
		mode = s.old.info.Mode()
	case s.after.Shared:
		mode = 0o644
	}
	if s.runs && runnable {
		mode |= mode & 0o444 >> 2 // for whoever may read it
	}
	return mode
}

func (s step) write(lastMoment func()) error {
	err := s.replace(lastMoment)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return readOnly(s.path, s.old.path)
	}
	return err
}

func (s step) replace(lastMoment func()) error {
	if s.gone {
		if err := s.unchanged(); err != nil {
			return err
		}
		lastMoment()
		return s.discard()
	}
	for _, folder := range s.folders {
		err := os.MkdirAll(folder, 0o700)
		if err == nil && s.after.Shared {
			err = os.Chmod(folder, 0o755) // whatever the umask
		}
		if err != nil {
			return err
		}
	}
	err := durable.Replace(s.old.path, func(f *os.File) error {
		_, err := f.WriteString(s.text)
		if err == nil && s.old.exists() {
			err = keepOwner(f, s.old.info)
			keepAttributes(f, s.old.path)
		}
		// The slow sync comes first, so that the rename follows the comparison at once.
		if err = errors.Join(err, f.Chmod(s.mode()), f.Sync()); err != nil {
			return err
		}
		if err := s.unchanged(); err != nil {
			return err
		}
		lastMoment()
		return s.place(f.Name())
	})
	if errors.Is(err, errPlaced) {
		durable.SyncDir(filepath.Dir(s.old.path))
		return nil
	}
	return err
}

// unchanged is errRaced unless the file is still as it was when the step was planned.
func (s step) unchanged() error {
	now, err := readFile(s.path)
	if err != nil || now.path != s.old.path || now.exists() != s.old.exists() || now.text != s.old.text {
		return errRaced
	}
	if now.exists() && now.text == "" && time.Since(now.info.ModTime()).Abs() < settleTime {
		return errRaced
	}
	return nil
}

// foldersFor returns the folders above a file that are missing or, having been
// made by us for a shared file, are closed to other accounts.
func (b *book) foldersFor(file File) []string {
	var folders []string
	for folder := filepath.Dir(file.Path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		info, err := os.Lstat(folder)
		closed := err == nil && file.Shared && !public(info) && slices.Contains(b.Folders, folder)
		if closed || errors.Is(err, fs.ErrNotExist) {
			folders = slices.Insert(folders, 0, folder)
		}
	}
	return folders
}

func (b *book) addFolders(folders []string) {
	for _, folder := range folders {
		if !slices.Contains(b.Folders, folder) {
			b.Folders, b.changed = append(b.Folders, folder), true
		}
	}
}

// removeFolders removes those that we made and no longer need, if they are empty.
func (b *book) removeFolders() {
	needed := map[string]bool{}
	for path := range b.Files {
		for folder := filepath.Dir(path); !needed[folder]; folder = filepath.Dir(folder) {
			needed[folder] = true
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(slices.Values(b.Folders))) {
		if needed[folder] {
			continue
		}
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			_ = os.Remove(folder) // with something in it, it is someone else's now
		}
		b.Folders = slices.DeleteFunc(b.Folders, func(other string) bool { return other == folder })
		b.changed = true
	}
}

// checkShared reports a machine-wide file or folder that someone has closed to other accounts.
func checkShared(files []File) error {
	for _, file := range files {
		for _, path := range []string{file.Path, filepath.Dir(file.Path)} {
			if info, err := os.Stat(path); file.Shared && err == nil && !public(info) {
				return &Obstacle{
					Cause:  path + " cannot be read by every account.",
					Remedy: fmt.Sprintf("As root, run: chmod a+rX '%s'", path),
				}
			}
		}
	}
	return nil
}

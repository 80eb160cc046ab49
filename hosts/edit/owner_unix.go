//go:build unix

package edit

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// runnable says that a file's mode tells whether it can be run.
const runnable = true

// maxAttribute is the most that Linux holds in an extended attribute, or in the list of them.
const maxAttribute = 64 << 10

// keepAttributes gives f the extended attributes of the file at path, as far as this account
// may set them. On Linux they include its access list and security label.
func keepAttributes(f *os.File, path string) {
	_ = unix.Fremovexattr(int(f.Fd()), "system.posix_acl_access") // the folder's default may grant more
	buffer := make([]byte, maxAttribute)
	size, err := unix.Listxattr(path, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		sealsContent := name == "security.ima" || name == "security.evm"
		if size, err := unix.Getxattr(path, name, buffer); err == nil && !sealsContent {
			_ = unix.Fsetxattr(int(f.Fd()), name, buffer[:size], 0)
		}
	}
}

// foreign says whether a file is another account's to write. Root may edit
// such a file where it lies, but is not led to one by a link.
func foreign(info fs.FileInfo, linked, shared bool) bool {
	owner, self := int(info.Sys().(*syscall.Stat_t).Uid), os.Geteuid()
	if owner == self || shared && owner == 0 {
		return false
	}
	return linked || self != 0
}

// hardLinked says whether a file has more than one name.
func hardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// keepOwner gives f the owner and group of the file that it replaces.
func keepOwner(f *os.File, old fs.FileInfo) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	have, want := info.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil
	}
	return f.Chown(int(want.Uid), int(want.Gid))
}

// public says whether every account may read a file or enter a folder.
func public(info fs.FileInfo) bool {
	return info.Mode()&0o004 != 0 && (!info.IsDir() || info.Mode()&0o001 != 0)
}

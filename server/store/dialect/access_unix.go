//go:build unix

package dialect

import (
	"errors"

	"golang.org/x/sys/unix"
)

// closedToUs reports whether a file is there, and this account may not read it. It does
// not open the file: closing it again would drop the locks that SQLite holds in this process.
func closedToUs(path string) bool {
	return errors.Is(unix.Faccessat(unix.AT_FDCWD, path, unix.R_OK, unix.AT_EACCESS), unix.EACCES)
}

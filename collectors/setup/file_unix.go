//go:build unix

package setup

import (
	"os"
	"syscall"
)

// readFlags keeps a pipe that has just taken a file's place from holding the companion up.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

func soleName(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && stat.Nlink == 1
}

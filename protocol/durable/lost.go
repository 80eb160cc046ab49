package durable

import (
	"errors"
	"syscall"
)

// Lost reports whether a failure to read a file lies in the file, so that trying again will not help.
func Lost(err error) bool {
	return errors.Is(err, syscall.EIO) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.EISDIR)
}

//go:build unix

package state

import "os"

func protect(folder string, open bool) error {
	if open {
		return os.Chmod(folder, 0o755)
	}
	return os.Chmod(folder, 0o700)
}

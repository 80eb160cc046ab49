//go:build unix

package config

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// trust refuses a file that another account owns, for that account could name any
// server. Nothing changes the owner back, which would vouch for whatever it wrote.
func trust(path string) error {
	info, err := os.Stat(path)
	if err == nil && foreign(info) {
		err = fmt.Errorf("%s belongs to another account, which may have changed it; "+
			"delete it, and deliver it again as root with a new token", path)
	}
	return err
}

func foreign(info os.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner != 0 && owner != os.Geteuid()
}

func restrict(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if info.Mode()&0o077 != 0 {
		if err := os.Chmod(path, info.Mode()&^0o077); err != nil {
			return err
		}
	}
	if foreign(info) {
		return errors.New("it belongs to one of them")
	}
	return nil
}

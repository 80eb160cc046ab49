//go:build unix

package config

import (
	"errors"
	"os"
	"syscall"
)

// trust has nothing to check: only root can put a file in the machine's folders.
func trust(string) error { return nil }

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
	if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != 0 && owner != os.Geteuid() {
		return errors.New("it belongs to one of them; change its owner to the service's account")
	}
	return nil
}

package health

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"halofy-agent/agent/ipc"
)

// CheckHook reports why this account cannot run halofy-hook, or nil. A host says
// nothing about a hook that it cannot start, and carries on ungoverned.
func CheckHook() error {
	_, err := exec.LookPath(ipc.Sibling("halofy-hook"))
	return err
}

// CheckHookAt is CheckHook for all the accounts that the service at place serves.
// That root can run a program says nothing of the others.
func CheckHookAt(place ipc.Place) error {
	if err := CheckHook(); err != nil || !place.Managed() || runtime.GOOS == "windows" {
		return err
	}
	path := ipc.Sibling("halofy-hook")
	info, err := os.Stat(path)
	if err == nil && info.Mode()&0o111 != 0o111 {
		err = fmt.Errorf("%s has mode %o, and needs 755", path, info.Mode().Perm())
	}
	return err
}

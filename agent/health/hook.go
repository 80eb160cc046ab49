package health

import (
	"os/exec"

	"halofy-agent/agent/ipc"
)

// CheckHook reports why this account cannot run halofy-hook, or nil. A host says
// nothing about a hook that it cannot start, and carries on ungoverned.
func CheckHook() error {
	_, err := exec.LookPath(ipc.Sibling("halofy-hook"))
	return err
}

//go:build unix

package subscription

import (
	"os/exec"
	"sync"
	"syscall"
)

// startTree starts cmd in a session of its own, away from any terminal, and returns
// what ends every process in its group.
func startTree(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return sync.OnceFunc(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }), cmd.Start()
}

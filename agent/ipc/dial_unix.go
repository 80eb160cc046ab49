//go:build unix

package ipc

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const exeSuffix = ""

func machineConfig() string { return "/etc/halofy/agent.yaml" }

// Socket is the path that the service listens on. Only the service's own
// account can write to its folder, so whoever answers there is the service.
func (p Place) Socket() string {
	if p.Managed() {
		return machineSocket
	}
	return filepath.Join(p.Home, "agent.sock")
}

// dial connects with a blocking socket, which spares the runtime from starting
// its poller. The kernel enforces the patience, on each call.
func dial(p Place, patience time.Duration) (io.ReadWriteCloser, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	limit := syscall.NsecToTimeval(patience.Nanoseconds())
	_ = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &limit)
	_ = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &limit)
	if err := syscall.Connect(fd, &syscall.SockaddrUnix{Name: p.Socket()}); err != nil {
		_ = syscall.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "service"), nil
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

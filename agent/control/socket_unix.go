//go:build unix

package control

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"halofy-agent/agent/ipc"
)

func dial(ctx context.Context, place ipc.Place) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", place.Socket())
}

// Listen opens the service's socket. The caller holds the service's lock, so a
// socket that is already there was left by a crash.
func Listen(place ipc.Place) (net.Listener, error) {
	const maxPath = 103 // macOS has the shortest limit
	path := place.Socket()
	if len(path) > maxPath {
		return nil, fmt.Errorf("the socket's path %s is over %d bytes; set %s to a shorter one", path, maxPath, ipc.HomeVar)
	}
	if place.Managed() {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.Chmod(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
	}
	_ = os.Remove(path)
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	return listener, os.Chmod(path, 0o666) // its folder decides who can reach it
}

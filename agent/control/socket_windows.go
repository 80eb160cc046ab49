package control

import (
	"context"
	"fmt"
	"net"
	"os"

	"github.com/Microsoft/go-winio"

	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
)

func dial(ctx context.Context, place ipc.Place) (net.Conn, error) { return ipc.DialPipe(ctx, place) }

// Listen opens the service's pipe. It fails if someone else has taken the name.
func Listen(place ipc.Place) (net.Listener, error) {
	self := identity.Self().ID
	access := fmt.Sprintf("O:%sD:P(A;;GA;;;%[1]s)", self)
	if place.Managed() {
		access = fmt.Sprintf("O:BAD:P(A;;GA;;;SY)(A;;GA;;;BA)(A;;%#x;;;AU)", ipc.PipeAccess)
	}
	listener, err := winio.ListenPipe(place.Socket(), &winio.PipeConfig{
		SecurityDescriptor: access, InputBufferSize: 64 << 10, OutputBufferSize: 64 << 10,
	})
	if err != nil {
		return nil, err
	}
	// The listener holds the name with an instance that it never reads. Windows lets no client reach
	// that one. Wine does, and the client would hang, so it is used up here.
	if spare, err := os.Open(place.Socket()); err == nil {
		_ = spare.Close()
	}
	return listener, nil
}

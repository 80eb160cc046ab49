package control

import (
	"context"
	"fmt"
	"net"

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
	return winio.ListenPipe(place.Socket(), &winio.PipeConfig{
		SecurityDescriptor: access, InputBufferSize: 64 << 10, OutputBufferSize: 64 << 10,
	})
}

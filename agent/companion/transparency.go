package companion

import (
	"context"

	"halofy-agent/agent/ipc"
	"halofy-agent/collectors/setup"
	"halofy-agent/protocol"
)

func links(_ context.Context, _ *Companion, paths []string) (map[string]string, error) {
	return ipc.FollowLinks(paths), nil
}

func collectSetup(_ context.Context, _ *Companion, order setup.Order) (protocol.SetupReport, error) {
	return setup.Collect(order), nil
}

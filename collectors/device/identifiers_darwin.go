package device

import (
	"context"

	"github.com/shirou/gopsutil/v3/host"
)

// identifiers returns the platform UUID. macOS has no machine id besides.
func identifiers(ctx context.Context) (hardware, system string, err error) {
	hardware, err = host.HostIDWithContext(ctx)
	return hardware, "", err
}

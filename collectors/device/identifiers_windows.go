package device

import (
	"context"

	"github.com/shirou/gopsutil/v3/host"
	"github.com/yusufpapurcu/wmi"
)

// identifiers returns the firmware's UUID and the MachineGuid, which a cloned disk keeps.
func identifiers(ctx context.Context) (hardware, system string, err error) {
	var products []struct{ UUID string }
	if err := wmi.Query("SELECT UUID FROM Win32_ComputerSystemProduct", &products); err != nil {
		return "", "", err
	}
	if len(products) > 0 {
		hardware = products[0].UUID
	}
	system, err = host.HostIDWithContext(ctx)
	return hardware, system, err
}

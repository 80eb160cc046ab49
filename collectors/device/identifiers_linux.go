package device

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
)

// identifiers does not use gopsutil's HostID, which falls back to the id of the current boot.
func identifiers(context.Context) (hardware, system string, err error) {
	return identifiersIn(os.DirFS("/"))
}

func identifiersIn(root fs.FS) (hardware, system string, err error) {
	read := func(name string) string {
		data, failure := fs.ReadFile(root, name)
		// A passing failure must not yield a different fingerprint.
		if !errors.Is(failure, fs.ErrNotExist) && !errors.Is(failure, fs.ErrPermission) {
			err = errors.Join(err, failure)
		}
		return strings.TrimPrefix(strings.TrimSpace(string(data)), "uninitialized")
	}
	hardware = read("sys/class/dmi/id/product_uuid")
	system = cmp.Or(read("etc/machine-id"), read("var/lib/dbus/machine-id"))
	return hardware, system, err
}

package dialect

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/windows"

	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/acl"
)

// Planted reports a file in ProgramData, or either folder above it, that an account
// made. That account could take the hooks out, or lead the system to write elsewhere.
func Planted(file string) error {
	for _, path := range []string{filepath.Dir(filepath.Dir(file)), filepath.Dir(file), file} {
		if errors.Is(acl.Trust(path), acl.ErrUntrusted) {
			return &edit.Obstacle{
				Cause:  path + " " + acl.ErrUntrusted.Error() + ".",
				Remedy: "As an administrator, move it out of the way.",
			}
		}
	}
	return nil
}

// shortPath spells a file's folder without spaces, if its volume keeps such names.
func shortPath(path string) string {
	long, err := windows.UTF16PtrFromString(filepath.Dir(path))
	if err != nil {
		return path
	}
	short := make([]uint16, windows.MAX_PATH)
	if n, err := windows.GetShortPathName(long, &short[0], windows.MAX_PATH); err != nil || n >= windows.MAX_PATH {
		return path
	}
	return filepath.Join(windows.UTF16ToString(short), filepath.Base(path))
}

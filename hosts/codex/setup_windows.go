package codex

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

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

// Package guard words a hook's command for hosts that take its failure for a refusal.
package guard

import (
	"runtime"

	"halofy-agent/hosts/dialect"
)

// Command returns a line for sh, or on Windows for PowerShell, that always succeeds.
// An entry that has outlived Halofy's programs is then silence. The adapter must
// answer on standard output alone.
func Command(hook []string, event string) (string, error) {
	line, err := dialect.Command(hook, event)
	if runtime.GOOS == "windows" {
		return "try { " + line + " } catch {}; exit 0", err
	}
	return line + " 2>/dev/null || true", err // some hosts show what the shell says of a missing program
}

package snapshot

import (
	"os"
	"time"

	"halofy-agent/agent/state"
)

// MarkAlive notes that the service is running now.
func MarkAlive(dir state.Dir) { _ = os.Chtimes(dir.Public("device.json"), time.Time{}, time.Now()) }

// MarkRefused notes whether the service is turning an account away.
func MarkRefused(dir state.Dir, id string, refusing bool) {
	if !refusing {
		_ = os.Remove(refusedPath(dir, id))
	} else if first, err := os.OpenFile(refusedPath(dir, id), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = first.Close()
	}
}

// Alive returns when the service was last known to be there for an account. A budget's grace runs from then.
func Alive(dir state.Dir, id string) time.Time {
	for _, path := range []string{refusedPath(dir, id), dir.Public("device.json")} {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// refusedPath is an empty file, as old as the refusal.
func refusedPath(dir state.Dir, id string) string { return dir.Public("accounts", id+".refused") }

package durable

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// abandoned is the age at which a temporary file can no longer have a writer.
const abandoned = time.Hour

// Sweep deletes the temporary files that crashes have left at or below dir. They may hold copies of keys
// and text that are otherwise gone. It is only for a folder in which nobody else writes.
func Sweep(dir string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // what is missed is met next time
		if temporary, _ := filepath.Match(".*.tmp", filepath.Base(path)); temporary {
			if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > abandoned {
				_ = os.Remove(path)
			}
		}
		return nil
	})
}

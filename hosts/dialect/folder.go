package dialect

import (
	"cmp"
	"os"
	"path/filepath"
)

// ProgramData returns a path in the folder where Windows keeps machine-wide settings.
func ProgramData(below ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("ProgramData"), `C:\ProgramData`), filepath.Join(below...))
}

// Package reports is where programs that are built with the race detector leave what it finds.
package reports

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Var names the folder. It is set only under `make race`.
const Var = "HALOFY_RACE_REPORTS"

// Check returns every report as an error.
func Check() error {
	dir := os.Getenv(Var)
	if dir == "" {
		return nil
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		report, unreadable := os.ReadFile(filepath.Join(dir, file.Name()))
		err = errors.Join(err, unreadable, fmt.Errorf("%s has a data race:\n%s", file.Name(), report))
	}
	return err
}

//go:build unix

package rig

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"halofy-agent/specs/race/reports"
)

// RaceReports names a folder. If it is set, as by `make race`, the programs are
// built with the race detector and leave their reports there.
const RaceReports = reports.Var

const mains = "halofy-agent/cmd/..."

//go:embed testdata/race.go
var raceSource []byte

// Build compiles the four programs into a folder.
func Build(dir string) (Programs, error) {
	flags, cgo := []string{"-o", dir + string(filepath.Separator)}, "0"
	if folder := os.Getenv(RaceReports); folder != "" {
		scratch, err := os.MkdirTemp("", "overlay")
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(scratch)
		overlay, err := raceOverlay(scratch)
		if err != nil {
			return "", err
		}
		flags, cgo = append(flags, "-race", "-overlay", overlay, "-ldflags", "-X main.raceReports="+folder), "1"
	}
	build := exec.Command("go", append(append([]string{"build"}, flags...), mains)...)
	build.Env = append(build.Environ(), "CGO_ENABLED="+cgo)
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the programs: %w: %s", err, out)
	}
	return Programs(dir), nil
}

// raceOverlay returns a file that has the compiler add testdata/race.go to each main.
func raceOverlay(dir string) (string, error) {
	folders, err := exec.Command("go", "list", "-find", "-f", "{{.Dir}}", mains).Output()
	if err != nil {
		return "", fmt.Errorf("listing the programs: %w", err)
	}
	source, overlay, added := filepath.Join(dir, "race.go"), filepath.Join(dir, "overlay.json"), map[string]string{}
	for folder := range strings.Lines(string(folders)) {
		added[filepath.Join(strings.TrimSpace(folder), "race.go")] = source
	}
	text, err := json.Marshal(Fields{"Replace": added})
	return overlay, errors.Join(err, os.WriteFile(source, raceSource, 0o600), os.WriteFile(overlay, text, 0o600))
}

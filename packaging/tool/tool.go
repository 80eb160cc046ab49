// Package tool runs the outside programs that packages are made with, and names
// the Debian package of any that is missing.
package tool

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Run runs a program with further variables, NAME=VALUE. Its output shows only if it fails.
func Run(ctx context.Context, env []string, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// Needs maps programs to the Debian packages that have them.
type Needs map[string]string

// Check says in one error all that must be installed.
func (n Needs) Check() error {
	var programs, packages []string
	for program, pkg := range n {
		if _, err := exec.LookPath(program); err != nil {
			programs, packages = append(programs, program), append(packages, pkg)
		}
	}
	if programs == nil {
		return nil
	}
	slices.Sort(programs)
	slices.Sort(packages)
	return fmt.Errorf("not installed: %s\nOn Debian or Ubuntu, run: sudo apt-get install %s",
		strings.Join(programs, ", "), strings.Join(slices.Compact(packages), " "))
}

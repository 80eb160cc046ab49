// Package programs finds the installed and the running copies of a host.
//
// It reads where the files lie rather than running them: a path or a package's
// manifest tells the version in microseconds, and with no side effect. Only a
// program in no known layout is asked for its --version, and never an editor or
// another that might open a window. It all happens as the account, never in the
// machine-wide service.
//
// What is particular to a host is data, in hosts.Program. The folders of package
// and version managers are in places.go.
package programs

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"halofy-agent/hosts"
)

// Program is one installed copy of a host.
type Program struct {
	Host    string `json:"host"`
	Path    string `json:"path"`
	Version string `json:"version,omitempty"` // empty if it could not be read
	Layout  string `json:"layout,omitempty"`  // such as "npm" or "native"; empty if it is no known one
}

// Finder finds programs, and remembers those that it had to run. The zero value is ready to use.
type Finder struct {
	// Root stands for the file system's root in folders outside the home and PATH. Empty is the real one.
	Root string

	mu      sync.Mutex
	answers map[string]answer // by path
}

// Find is Finder.Find, with nothing remembered.
func Find(ctx context.Context, spec hosts.Spec, env hosts.Env) []Program {
	return new(Finder).Find(ctx, spec, env)
}

// Find returns each copy of a host that the account has. The one that PATH would
// run comes first; of the versions that one installer keeps, the newest.
func (f *Finder) Find(ctx context.Context, spec hosts.Spec, env hosts.Env) []Program {
	var found []Program
	seen := map[string]bool{}
	for _, place := range f.places(spec, env) {
		first := len(found)
		for _, path := range place.executables() {
			target := follow(spec, path)
			if seen[target] {
				continue
			}
			seen[target] = true
			program, _ := recognize(spec, target)
			if program.Path = path; program.Version == "" {
				program.Version = f.ask(ctx, spec, env, path)
			}
			found = append(found, program)
		}
		slices.SortStableFunc(found[first:], newestFirst)
	}
	return found
}

func newestFirst(a, b Program) int {
	version := func(p Program) *semver.Version {
		if v, err := semver.NewVersion(p.Version); err == nil {
			return v
		}
		return &semver.Version{}
	}
	return version(b).Compare(version(a))
}

// place is a pattern for executables below a folder, whose own name is no pattern.
type place struct{ folder, pattern string }

func (p place) executables() []string {
	if !filepath.IsAbs(p.folder) { // an unset variable, or a PATH entry that depends on the working folder
		return nil
	}
	suffixes := []string{""}
	if runtime.GOOS == "windows" {
		suffixes = []string{".exe", ".cmd"}
	}
	var paths []string
	for _, suffix := range suffixes {
		names, _ := fs.Glob(os.DirFS(p.folder), strings.ReplaceAll(p.pattern, versionSlot, "[0-9]*")+suffix)
		for _, name := range names {
			path := filepath.Join(p.folder, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (suffix != "" || info.Mode()&0o111 != 0) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

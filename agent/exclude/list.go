// Package exclude keeps the content of a person's side projects out of what is shared.
//
// Work touches an excluded folder if it runs there, if a tool names a path that leads there, or if its content
// spells out the folder's path. Such work keeps its times, tool names and token counts, and loses its content.
// A model can retell what it has read, so package capture also keeps out the later replies of that conversation.
//
// The service never opens a path in a home folder, so links are followed by whoever runs as the account; see
// gate.Links. The List stays on the device. Start at Screen.
package exclude

import (
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"halofy-agent/agent/ipc"
	"halofy-agent/policy/footprint"
	"halofy-agent/protocol/event"
)

const (
	// MaxFolders is the most that one account excludes, and the most ended exclusions that it remembers.
	MaxFolders = 100
	maxPath    = 4096
)

// Folder is one exclusion.
type Folder struct {
	Path string `json:"path"`           // absolute, as the person named it
	Real string `json:"real,omitempty"` // the same without links, if that differs
	// Until is when the exclusion was undone. What happened before then stays out, however late it is read.
	Until time.Time `json:"until,omitzero"`
}

// Locate returns the exclusion of a folder that a person has named.
func Locate(name string) (Folder, error) {
	full, err := filepath.Abs(name)
	return Folder{Path: full, Real: ipc.FollowLinks([]string{full})[full]}, err
}

// List is an account's exclusions. Hooks read it without a lock, so a change makes a new one.
type List []Folder

// Now returns the exclusions that are in force.
func (l List) Now() List { return l.where(func(f Folder) bool { return f.Until.IsZero() }) }

// At returns the exclusions that cover what happened at t.
func (l List) At(t time.Time) List {
	return l.where(func(f Folder) bool { return f.Until.IsZero() || t.Before(f.Until) })
}

func (l List) where(wanted func(Folder) bool) (kept List) {
	for _, f := range l {
		if wanted(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// With returns l with one more exclusion.
func (l List) With(f Folder) (List, error) {
	if !absolute(f.Path) || f.Real != "" && !absolute(f.Real) || max(len(f.Path), len(f.Real)) > maxPath {
		return l, fmt.Errorf("%.200q is not an absolute path of at most %d bytes", f.Path, maxPath)
	}
	others := l.where(func(other Folder) bool { return other.Path != f.Path || other.Real != f.Real })
	if len(others.Now()) >= MaxFolders {
		return l, fmt.Errorf("%d folders are excluded already; exclude one that holds several of them", MaxFolders)
	}
	return append(others, Folder{Path: f.Path, Real: f.Real}), nil
}

// Without returns l with the exclusion of a folder ended, by either of its names.
func (l List) Without(f Folder, now time.Time) (_ List, found bool) {
	l = slices.Clone(l)
	for i, other := range l {
		same := func(name string) bool { return slices.Contains(f.names(), name) }
		if other.Until.IsZero() && slices.ContainsFunc(other.names(), same) {
			l[i].Until, found = now.Truncate(time.Millisecond), true
		}
	}
	if len(l)-len(l.Now()) > MaxFolders {
		oldest := slices.IndexFunc(l, func(f Folder) bool { return !f.Until.IsZero() })
		l = slices.Delete(l, oldest, oldest+1)
	}
	return l, found
}

// Holds reports whether an absolute path is the folder, or is below it.
func (f Folder) Holds(name string) bool {
	return name != "" && slices.ContainsFunc(f.names(), func(folder string) bool { return within(normal(name), folder) })
}

// names returns the folder's paths in the form in which they are compared.
func (f Folder) names() []string {
	if f.Real == "" {
		return []string{normal(f.Path)}
	}
	return []string{normal(f.Path), normal(f.Real)}
}

func absolute(name string) bool {
	return path.IsAbs(name) || strings.HasPrefix(name, `\\`) || len(name) > 2 && name[1] == ':'
}

// normal cleans an absolute path as policy does, and folds it.
func normal(name string) string {
	return fold(footprint.Paths(&event.Call{Paths: []string{"."}}, name, name)[0])
}

// fold drops differences of case where the file system usually does.
func fold(text string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(text)
	}
	return text
}

func within(name, folder string) bool {
	_, below := relative(name, folder)
	return below || name == folder
}

// relative returns the path of name from a folder above it.
func relative(name, folder string) (rest string, below bool) {
	rest, below = strings.CutPrefix(name, strings.TrimSuffix(folder, "/")+"/")
	return rest, below && rest != ""
}

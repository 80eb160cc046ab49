// Package setup reads how a person has set up a host, in the folders that they chose to share.
//
// It reads only what the host's adapter names: instruction files, the Markdown and text of skills, and settings
// through an allowlist. It follows no link and no import, looks neither above a folder nor into the projects below
// it, runs nothing and changes nothing. What it passes over becomes a gap, and local paths are taken out of the
// text. It runs as the account; the service then takes out secrets. Start at Collect.
package setup

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
)

const (
	// maxEntries is how many names are looked at in one folder of skills and all below it.
	maxEntries = 1000
	maxDepth   = 4
)

// Scope is a choice of folders. Neither implies the other.
type Scope struct {
	protocol.SetupScope
	Project string `json:"project,omitempty"`
	Profile string `json:"profile,omitempty"`
}

// Order says what to collect.
type Order struct {
	Scopes []Scope `json:"scopes"`
	// Private are folders of which nothing is read, and that no text may name.
	Private []string `json:"private,omitempty"`
	Home    string   `json:"home"`
}

// Receipt says what a report held.
type Receipt struct {
	Time  time.Time           `json:"time"`
	Files []string            `json:"files"`
	Gaps  []protocol.SetupGap `json:"gaps"`
}

// Collect reads the folders afresh. Instructions come first and skills last, since a report soon fills up.
func Collect(order Order) protocol.SetupReport {
	var report protocol.SetupReport
	var folders []*folder
	for _, scope := range order.Scopes {
		host, _ := all.Named(scope.Host)
		sharer, shares := host.(hosts.Sharer)
		if !shares {
			report.Miss(protocol.SetupGap{Scope: scope.ID, Reason: "unsupported"})
			continue
		}
		project, profile := sharer.Shareable()
		for _, f := range []*folder{
			{name: "project", dir: scope.Project, Shareable: project},
			{name: "profile", dir: scope.Profile, Shareable: profile},
		} {
			f.scope, f.report, f.private, f.paths = scope.ID, &report, order.Private, localPaths(order, scope)
			if f.open() {
				defer f.root.Close()
				folders = append(folders, f)
			}
		}
	}
	for _, step := range []func(*folder){(*folder).instructions, (*folder).settings, (*folder).skills} {
		for _, f := range folders {
			step(f)
		}
	}
	return report
}

func (f *folder) instructions() {
	for _, name := range f.Instructions {
		f.share(name, "instructions")
	}
	if f.name == "project" {
		f.miss(".", "other_rules") // those above the folder, and those of the projects within it
	}
}

func (f *folder) skills() {
	for _, dir := range f.Skills {
		if info := f.look(dir); info != nil && info.IsDir() {
			f.entries = 0
			f.walk(dir, maxDepth)
		}
	}
}

func (f *folder) walk(dir string, depth int) {
	entries, err := f.list(dir)
	if err != nil {
		f.miss(dir, "unreadable")
	}
	// A skill's own description matters most.
	slices.SortFunc(entries, func(a, b fs.DirEntry) int {
		return strings.Compare(strings.TrimPrefix(a.Name(), "SKILL.md"), strings.TrimPrefix(b.Name(), "SKILL.md"))
	})
	for _, entry := range entries {
		name, ext := path.Join(dir, entry.Name()), strings.ToLower(path.Ext(entry.Name()))
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() && depth == 0:
			f.miss(name, "too_deep")
		case entry.IsDir() && f.look(name) != nil:
			f.walk(name, depth-1)
		case entry.IsDir():
		case ext == ".md" || ext == ".txt" || !entry.Type().IsRegular():
			f.share(name, "skill")
		default:
			f.miss(name, "not_text")
		}
	}
}

// open reports whether there is a folder to read. Its path had no link in it when the person chose it.
func (f *folder) open() bool {
	if f.dir == "" {
		f.miss(".", "not_selected")
		return false
	}
	target, err := filepath.EvalSymlinks(f.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.miss(".", "missing")
	case err == nil && target != f.dir:
		f.miss(".", "link")
	case f.excluded("."):
		f.miss(".", "excluded")
	default:
		if f.root, err = os.OpenRoot(f.dir); err != nil {
			f.miss(".", "unreadable")
		}
	}
	return f.root != nil
}

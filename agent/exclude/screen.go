package exclude

import (
	"path"
	"slices"
	"strings"

	"halofy-agent/policy/footprint"
	"halofy-agent/protocol/event"
)

// Screen finds the excluded folder that some work touches.
type Screen struct {
	Home    string
	Project string // the session's working folder
	// Links has the real path of each of Paths that leads through a link.
	Links map[string]string
}

// Paths returns the session's folder, and the paths that some of its tool calls name.
func (s Screen) Paths(calls ...*event.Call) []string {
	own := &event.Call{Paths: []string{s.Project}}
	var paths []string
	for _, call := range calls {
		if call != nil {
			own.Paths, paths = append(own.Paths, call.Dir), append(paths, footprint.Paths(call, s.Project, s.Home)...)
		}
	}
	paths = append(paths, footprint.Paths(own, s.Project, s.Home)...)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Touched returns the first of some folders that is touched by work which names these paths and has these events.
func (s Screen) Touched(folders List, paths []string, events ...event.Event) (Folder, bool) {
	named := make([]string, 0, len(paths))
	for _, name := range paths {
		if named = append(named, fold(name)); s.Links[name] != "" {
			named = append(named, normal(s.Links[name]))
		}
	}
	for _, f := range folders {
		for _, folder := range f.names() {
			if slices.ContainsFunc(named, func(name string) bool { return reaches(name, folder) }) {
				return f, true
			}
			spellings := s.spellings(folder, named)
			if slices.ContainsFunc(events, func(e event.Event) bool { return mentions(e.Content, spellings) }) {
				return f, true
			}
		}
	}
	return Folder{}, false
}

// reaches reports whether a path is in a folder, or is a pattern that may match something there.
func reaches(name, folder string) bool {
	if !strings.ContainsAny(name, "*?[") || within(name, folder) {
		return within(name, folder)
	}
	pattern, steps := strings.Split(name, "/"), strings.Split(folder, "/")
	for i, step := range steps {
		if i == len(pattern) {
			return false
		}
		if matched, _ := path.Match(pattern[i], step); !matched || pattern[i] == "**" {
			return matched
		}
	}
	return true
}

// spellings returns the ways in which work that names some paths would write a folder: in full, from the home,
// from the session's folder, and from each path above it, as a search that starts there does.
func (s Screen) spellings(folder string, named []string) []string {
	spellings := []string{folder}
	if s.Home != "" {
		if rest, below := relative(folder, normal(s.Home)); below {
			spellings = append(spellings, "~/"+rest, fold("$HOME/")+rest)
		}
	}
	for _, name := range named {
		if rest, below := relative(folder, name); below {
			spellings = append(spellings, rest)
		}
	}
	if s.Project != "" {
		for above := normal(s.Project); above != path.Dir(above); above = path.Dir(above) {
			if rest, below := relative(folder, path.Dir(above)); below {
				return append(spellings, "../"+rest)
			}
		}
	}
	return spellings
}

// Strip returns events without their content, and with a gap for each that had some.
func Strip(events ...event.Event) (stripped []event.Event) {
	for _, e := range events {
		if e.Missing != nil { // a digest would confirm a guess at the content
			missing := *e.Missing
			missing.Digest, e.Missing = "", &missing
		}
		had := e.Content != nil
		e.Content = nil
		if stripped = append(stripped, e); had {
			stripped = append(stripped, e.Gap(event.Excluded))
		}
	}
	return stripped
}

package guard

import (
	"path"
	"slices"
	"strings"
)

// target is what is left of a path once the folders that lead to it are taken off.
type target struct {
	rest      string
	tree      bool
	elsewhere bool // the path is not in those folders
}

// below takes a folder off the path. A path that ends first is above it, and so
// reaches it only as a tree.
func (t target) below(folder string) target {
	if t.elsewhere || folder == "" {
		return target{elsewhere: true}
	}
	for len(folder) > 1 {
		if len(t.rest) <= 1 {
			return target{tree: t.tree, elsewhere: !t.tree}
		}
		var want, have string
		want, folder = first(folder)
		if have, t.rest = first(t.rest); have != want && !globs(have, want) {
			return target{elsewhere: true}
		}
	}
	return t
}

// alone leaves out what is below the path, for places that may well not be there.
func (t target) alone() target {
	t.tree = false
	return t
}

func first(name string) (part, rest string) {
	if end := strings.IndexByte(name[1:], '/'); end >= 0 {
		return name[1 : end+1], name[end+1:]
	}
	return name[1:], ""
}

// globs reports whether a shell would expand a pattern to a name.
func globs(pattern, name string) bool {
	if strings.IndexByte(pattern, '*') < 0 && strings.IndexByte(pattern, '?') < 0 && strings.IndexByte(pattern, '[') < 0 {
		return false
	}
	matches, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return matches && (pattern[0] == '.' || !strings.HasPrefix(name, "."))
}

// touches reports whether the path is at or in one of the places, or is a tree that holds one.
func (t target) touches(places ...string) bool {
	return !t.elsewhere && slices.ContainsFunc(places, func(place string) bool { return !t.below(place).elsewhere })
}

func (t target) holdsProgram(folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return t.below(folder).touches(programs...) })
}

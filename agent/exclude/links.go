package exclude

import (
	"path/filepath"
	"strings"
)

// Locate returns the exclusion of a folder that a person has named.
func Locate(name string) (Folder, error) {
	full, err := filepath.Abs(name)
	return Folder{Path: full, Real: Links([]string{full})[full]}, err
}

// Links returns the real path of each absolute path that leads through a link. Only the account may call it.
func Links(paths []string) map[string]string {
	links, known := map[string]string{}, map[string]string{}
	for _, name := range paths {
		// A word that only looks like the path of a share must not make Windows sign in there.
		if native := filepath.Clean(name); !strings.HasPrefix(name, "//") && len(name) <= maxPath {
			if target := resolve(native, known); target != native {
				links[name] = target
			}
		}
	}
	return links
}

// resolve follows the links in as much of a path as exists: a tool may be about to write the rest.
func resolve(name string, known map[string]string) string {
	if known[name] == "" {
		target, err := filepath.EvalSymlinks(name)
		if above := filepath.Dir(name); err != nil && above != name {
			target = filepath.Join(resolve(above, known), filepath.Base(name))
		} else if err != nil {
			target = name
		}
		known[name] = target
	}
	return known[name]
}

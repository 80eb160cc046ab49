package dialect

import "strings"

// PatchPaths returns the files that a patch adds, changes, moves or deletes.
func PatchPaths(patch string) []string {
	var paths []string
	for line := range strings.Lines(patch) {
		// Hosts accept space around a header.
		switch header, path, _ := strings.Cut(strings.TrimSpace(line), ": "); header {
		case "*** Add File", "*** Update File", "*** Delete File", "*** Move to":
			paths = append(paths, strings.TrimSpace(path))
		}
	}
	return paths
}

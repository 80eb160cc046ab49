package protocol

import "strings"

// A team is a path, such as acme/eng. Whatever is set for one holds for those below it.

// FoldTeam returns the one spelling of a team's path, however it was typed.
func FoldTeam(path string) string {
	return strings.Trim(strings.ToLower(strings.TrimSpace(path)), "/")
}

// Inherits reports whether team is owner, or is below it.
func Inherits(team, owner string) bool {
	rest, found := strings.CutPrefix(team, owner)
	return found && (rest == "" || rest[0] == '/')
}

// Lineage returns a team and each one above it, the nearest first.
func Lineage(team string) (paths []string) {
	for end := len(team); end > 0; end = strings.LastIndexByte(team[:end], '/') {
		paths = append(paths, team[:end])
	}
	return paths
}

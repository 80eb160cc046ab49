//go:build unix

package dialect

// Planted finds nothing: only root can make a folder where machine-wide settings go.
func Planted(string) error { return nil }

func shortPath(path string) string { return path }

//go:build unix

package codex

func shortPath(path string) string { return path }

func planted(string) error { return nil }

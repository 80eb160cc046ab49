//go:build unix

package opencode

func planted(...string) error { return nil }

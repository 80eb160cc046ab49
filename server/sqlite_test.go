//go:build !native || !unix

package server_test

// postgres is nil without the build tag "native": the specs run on SQLite alone.
func postgres() func() string { return nil }

//go:build native && unix

package server_test

import (
	. "github.com/onsi/ginkgo/v2"

	pg "halofy-agent/specs/postgres"
)

var cluster *pg.Cluster

// postgres returns a function that makes an empty database and returns its URL.
func postgres() func() string {
	return func() string { return must(cluster.NewDatabase()) }
}

var _ = BeforeSuite(func() {
	cluster = must(pg.Start("fsync=off"))
	DeferCleanup(cluster.Stop)
})

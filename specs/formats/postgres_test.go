//go:build native && unix

package formats_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/formats"
	"halofy-agent/specs/postgres"
)

var _ = ofEachRelease("On PostgreSQL, the server's data", func(expected formats.Expected) {
	It("is moved over from SQLite, or restored from its backup", func() {
		cluster := must(postgres.Start("fsync=off"))
		DeferCleanup(cluster.Stop)

		moved, database := formats.NewServer(), must(cluster.NewDatabase())
		Expect(formats.Transfer("migrate", "--data", moved.Data(), "--database", database)).To(Succeed())
		moved.Args = []string{"--database", database}
		expectAnswers(started(moved), expected.Served)
		moved.Stop()

		expectRestored(expected, "--database", must(cluster.NewDatabase()))
	})
})

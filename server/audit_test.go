package server_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// directly takes a step as one more server would, without waiting for its chores.
func (w *world) directly(step func(context.Context, *store.Store) error) error {
	db := must(store.Open(context.Background(), w.config))
	defer db.Close()
	return step(context.Background(), db)
}

// tamper runs statements as someone who has the database and nothing else.
func (w *world) tamper(statements ...string) {
	GinkgoHelper()
	for _, statement := range statements {
		must(w.sql().Exec(statement))
	}
}

var _ = onEachDatabase("The audit log", func(w *world) {
	BeforeEach(func() {
		for range 4 {
			w.do("claims new " + ada)
		}
	})

	It("is one unbroken chain, however many servers write at once", func() {
		servers := []*replica{w.replica, w.start()}
		together(20, func(i int) string {
			return servers[i%2].ctl("people", "add", fmt.Sprintf("p%d@example.com", i), "--team", "acme/eng")
		})
		Expect(report[admin.AuditReport](w, "audit", "verify")).To(
			And(HaveField("Intact", true), HaveField("Entries", int64(25))))
	})

	It("shows each change that is made with only the database, also once more is written", func() {
		cut := []string{
			`DELETE FROM audit WHERE id = 5`,
			`UPDATE audit_head SET entries = 4, seal = (SELECT link FROM audit WHERE id = 4)`,
		}
		for _, change := range []struct {
			statements []string
			problem    string
		}{
			{cut, "entries after 4 were removed"},
			{[]string{`UPDATE audit SET actor = 'bo@example.com' WHERE id = 1`}, "entry 1 was changed"},
			{[]string{`UPDATE audit SET detail = 'x', salt = NULL, amendment = link WHERE id = 2`}, "entry 2 was changed"},
			{[]string{`UPDATE audit SET happened = happened + 1 WHERE id = 3`}, "entry 3 does not follow"},
			{[]string{`DELETE FROM audit WHERE id = 4`}, "entries 4 to 4 are missing"},
			{[]string{`INSERT INTO audit SELECT 99, happened, actor, action, subject, detail, digest, salt, amendment, link
				FROM audit WHERE id = 1`}, "or others added"},
			{[]string{`DELETE FROM audit`, `UPDATE audit_head SET entries = 0, seal = NULL`}, "entries after 0 were removed"},
		} {
			w.tamper(change.statements...)
			Expect(w.try("audit", "verify")).To(exit(1, change.problem))
			w.do("claims new " + ada)
			Expect(w.try("audit", "verify", "--json")).To(
				And(HaveField("Code", 1), HaveField("Stdout", ContainSubstring(`"intact": false`))))
		}
	})

	It("shows that it was put back to an earlier state of itself", func() {
		var seal []byte
		Expect(w.sql().QueryRow(`SELECT seal FROM audit_head`).Scan(&seal)).To(Succeed())
		w.do("claims new " + ada)
		kept := report[admin.AuditReport](w, "audit", "verify").Checkpoint
		note := func(ctx context.Context, db *store.Store) error { return db.NoteCheckpoint(ctx) }
		w.stop() // its chores
		Expect(w.directly(note)).To(Succeed())
		Expect(w.try("audit", "verify", "--checkpoint", kept).Code).To(BeZero())

		w.tamper(`DELETE FROM audit WHERE id = 6`)
		must(w.sql().Exec(`UPDATE audit_head SET entries = 5, seal = $1`, seal))
		w.do("claims new " + ada)
		w.do("claims new " + ada)
		Expect(w.directly(note)).To(MatchError(ContainSubstring("no longer has entry 6")))
		Expect(w.try("audit", "verify")).To(exit(1, "no longer has entry 6"))

		By("losing the server's own checkpoint too")
		Expect(os.Remove(filepath.Join(w.config.Dir, "audit.checkpoint"))).To(Succeed())
		Expect(w.try("audit", "verify", "--checkpoint", kept)).To(exit(1, "does not have entry 6"))
		Expect(w.try("audit", "verify", "--checkpoint", "6")).To(exit(1, "is not a checkpoint"))
	})
})

package server_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("Erasing a person", func(w *world) {
	const nada = "n" + ada // whose address contains hers
	var a *account
	BeforeEach(func() {
		w.do("people add " + nada + " --team acme/eng")
		w.priceFlat()
		w.do("budget set acme 10 --per month")
		w.do("budget set " + ada + " 5 --per day")
		a = w.signIn(ada)
		w.upload(a, w.prompt("hers"), w.costing("spent", 3*dollar))
		w.orders(a, a.heartbeat())
		w.upload(w.signIn(nada), w.prompt("another's"), w.costing("too", dollar))
		w.export("--person", "Ada@Example.com")
		w.pass(time.Hour)
	})

	It("previews, and then leaves nothing of them, and everything of others", func() {
		var many []any
		for i := range protocol.MaxBatch {
			many = append(many, w.prompt(fmt.Sprint("more", i)))
		}
		w.upload(a, many...)
		preview := report[admin.Erased](w, "people", "erase", ada)
		Expect(preview.Rows).To(And(HaveKeyWithValue("events", int64(502)), HaveKeyWithValue("budgets", int64(1))))
		Expect(w.export()).To(HaveLen(504))

		w.do("people erase " + ada + " --apply")
		done := report[[]admin.Erased](w, "erasures", "list")
		Expect(done).To(ConsistOf(And(HaveField("Rows", HaveKeyWithValue("contents", int64(501))),
			HaveField("Mentions", preview.Mentions))))
		Expect(w.export()).To(ConsistOf(HaveField("Content.Text", "words of another's"), HaveField("ID", "too")))
		left := strings.ToLower(w.everything())
		Expect(left).To(ContainSubstring("audit:" + nada))
		Expect(strings.Count(left, ada)).To(Equal(strings.Count(left, nada)))
		Expect(left).NotTo(ContainSubstring("events:hers"))
		Expect(report[admin.AuditReport](w, "audit", "verify")).To(
			And(HaveField("Intact", true), HaveField("Amended", BeNumerically(">", 3))))
		if w.config.Database == "" {
			file := must(os.ReadFile(filepath.Join(w.config.Dir, "halofy.db")))
			Expect(bytes.Count(file, []byte(ada))).To(Equal(bytes.Count(file, []byte(nada))))
		}
	})

	It("gives a certificate that verifies with no server, and only as it was signed", func() {
		certificate, key := w.do("people erase "+ada+" --apply"), w.do("erasures key")
		verify := func(file, key string) outcome {
			return halofyctl(nil, "erasures", "verify", tempFile(file), "--key="+key)
		}
		Expect(verify(certificate, key).Stdout).To(HavePrefix("Valid. The server erased " + ada))
		Expect(w.do("people erase "+ada+" --apply")).To(Equal(certificate), "for someone whose request timed out")
		Expect(verify("\ufeff"+strings.ReplaceAll(certificate, "\n", "\r\n\r\n"), key).Code).To(BeZero())
		Expect(verify("\xff\xfe"+strings.Join(strings.Split(certificate, ""), "\x00")+"\x00", key).Code).To(BeZero())
		Expect(verify(w.do("erasures show "+a.Person.ID), key).Stdout).To(HavePrefix("Valid. The server erased per_"))
		Expect(verify(strings.Replace(certificate, ada, bo, 1), key)).To(exit(1, "it was changed"))
		Expect(verify(certificate, string(a.public()))).To(exit(1, "this key did not sign it"))
		Expect(verify("{}", key)).To(exit(1, "not an erasure certificate"))
		Expect(verify(certificate, "")).To(exit(2, "--key is required"))
	})

	It("lets no queued event bring the data back, even if the person returns", func() {
		queued, other := w.prompt("queued"), w.start()
		w.pass(time.Minute)
		w.do("people erase " + ada + " --apply")
		Expect(other.post(a.key, protocol.EventsPath, batch(queued))).To(beRefused(protocol.UnknownKey))
		Expect(other.orders(a, a.heartbeat()).Keys).To(ConsistOf(
			protocol.KeyStatus{Key: a.public(), Revoked: true, Erased: true, Person: protocol.Person{ID: a.Person.ID}}))

		w.do("people add " + ada + " --team acme/eng")
		other.upload(w.signIn(ada), queued, w.prompt("new"))
		Expect(w.export("--person", ada)).To(ConsistOf(HaveField("ID", "new")))
	})

	It("leaves nothing of what another server is archiving meanwhile", func() {
		other := w.start()
		together(4, func(i int) any {
			if i == 0 {
				return w.do("people erase " + ada + " --apply")
			}
			for j := 0; ; j++ {
				id := fmt.Sprint(i, "-", j)
				if other.post(a.key, protocol.EventsPath, batch(w.prompt(id), w.costing("usage"+id, 1))).Error != "" {
					return nil
				}
			}
		})
		Expect(w.export()).To(HaveEach(HaveField("Person", nada)))
		Expect(w.rows("people")).To(Equal(1))
		Expect(w.rows("contents")).To(Equal(1))
	})

	It("leaves their spend with the team, under no name", func() {
		w.do("people erase " + ada + " --apply")
		for _, zone := range []string{"UTC", "Etc/UTC"} {
			w.inZone(zone)
			usage := report[admin.Usage](w, "usage", "--by", "person", "--since", "40d")
			Expect(usage.Total.Micros).To(Equal(4 * dollar))
			Expect(usage.Rows).To(ConsistOf(HaveField("Person", "erased"), HaveField("Person", nada)))
			Expect(firstColumn(w.sql(), `SELECT sum(micros) FROM team_days WHERE team = 'acme'`)).To(ConsistOf("4000000"))
		}
	})

	It("is refused under a legal hold, and for anyone but one person", func() {
		w.do("holds place case-17 acme")
		Expect(w.try("people", "erase", ada, "--apply")).To(exit(1, "legal hold (case-17)"))
		for _, name := range []string{"%", "*", "%@example.com", "acme"} {
			Expect(w.try("people", "erase", name, "--apply").Code).To(Equal(1))
		}
		Expect(w.upload(a, w.prompt("still"))).To(ConsistOf(protocol.Accepted))
	})

	It("does not vouch for an audit entry that was tampered with", func() {
		w.tamper(`UPDATE audit SET actor = 'someone' WHERE id = 1`)
		w.do("people erase " + ada + " --apply")
		Expect(w.try("audit", "verify")).To(exit(1, "entry 1 was changed"))
	})
})

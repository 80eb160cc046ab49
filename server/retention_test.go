package server_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("Retention", func(w *world) {
	var a *account
	aged := func(id string, days time.Duration) event.Event {
		e := w.prompt(id)
		e.Time = e.Time.Add(-days * day)
		return e
	}
	readable := func() (ids []string) {
		for _, e := range w.export() {
			if e.Content != nil {
				ids = append(ids, e.ID)
			}
		}
		return ids
	}
	after := func(days time.Duration) []string {
		w.pass(days * day)
		w.sweep()
		return readable()
	}
	BeforeEach(func() {
		a = w.signIn(ada)
		w.upload(a, aged("old", 60), aged("new", 0))
	})

	It("previews a shorter time, deletes with --apply, and asks nobody again", func() {
		Expect(w.do("retention show")).To(HavePrefix("Content is kept for 90 days"))
		Expect(w.try("retention", "set", "30")).To(
			And(exit(0, "add --apply"), HaveField("Stdout", ContainSubstring("would delete 1 row (contents 1)"))))
		Expect(after(0)).To(ConsistOf("old", "new"))
		Expect(w.do("retention set 30 --apply")).To(ContainSubstring("Deleted 1 row"))
		Expect(readable()).To(ConsistOf("new"))
		Expect(w.orders(a, a.heartbeat()).Disclosure).To(And(HaveField("Version", 1), HaveField("RetentionDays", 30)))
		Expect(after(31)).To(BeEmpty())
		Expect(w.audited("retention.set")).To(ConsistOf(ContainSubstring("it was 90")))
	})

	It("asks again for a longer time, and keeps nothing longer than its author was told", func() {
		other := w.start()
		w.pass(time.Hour)
		queued := w.prompt("queued")
		w.pass(time.Hour)
		Expect(w.do("retention set 365 --apply")).To(ContainSubstring("asked to consent again"))
		Eventually(func() protocol.Disclosure { return other.orders(a, a.heartbeat()).Disclosure }).
			Should(And(HaveField("Version", 2), HaveField("RetentionDays", 365)))
		again := newAccount(a.device)
		Expect(w.redeem(again, w.do("claims new "+ada))).To(say("is for disclosure 1"))
		again.SignIn.Consent.Disclosure = 2
		Expect(w.redeem(again, w.do("claims new "+ada))).To(beOK())
		w.upload(again, queued, w.prompt("agreed"))

		Expect(after(91)).To(ConsistOf("agreed"))
		By("shortening and lengthening once more")
		w.do("retention set 100 --apply")
		w.do("retention set 365 --apply")
		Expect(report[admin.Retention](w, "retention", "show").Earlier).To(Equal(map[int]int{1: 90, 2: 100}))
		Expect(after(10)).To(BeEmpty())
	})

	It("keeps what is under a legal hold until every matter is released", func() {
		w.do("people add " + bo + " --team acme/ops")
		w.upload(w.signIn(bo), aged("free", 0))
		w.do("holds place case-17 acme/eng")
		w.do("holds place Case-18 " + ada)
		w.do("people move " + ada + " --team acme/ops")
		Expect(after(100)).To(ConsistOf("old", "new"))
		Expect(w.do("retention purge --before 2h --events --all --apply")).To(ContainSubstring("Legal holds keep"))

		Expect(w.do("holds release case-17 --apply")).To(ContainSubstring("deletes nothing"))
		Expect(w.do("holds release case-18")).To(ContainSubstring("deletes 2 rows"))
		Expect(after(0)).To(ConsistOf("old", "new"))
		w.do("holds release case-18 --apply")
		Expect(after(0)).To(BeEmpty())
		Expect(w.try("holds", "release", "case-18")).To(exit(1, "nobody is held"))
	})

	It("purges content early, and events if asked, but never usage", func() {
		spent := w.costing("spent", dollar)
		spent.Time = spent.Time.Add(-60 * day)
		w.upload(a, spent)
		w.do("retention purge --before 30d --events")
		Expect(readable()).To(ConsistOf("old", "new"))
		w.do("retention purge --before 30d --apply")
		Expect(w.export()).To(ContainElement(And(HaveField("ID", "old"), HaveField("ContentExpired", true))))
		w.do("retention purge --before 30d --events --apply")
		Expect(w.export()).To(ConsistOf(HaveField("ID", "spent"), HaveField("Content.Text", "words of new")))
	})

	if slices.Contains(CurrentTreeConstructionNodeReport().Labels(), "PostgreSQL") {
		It("goes on when the database gives its deletion up to end a deadlock", func() {
			w.tamper(`CREATE SEQUENCE tries`, `CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				IF nextval('tries') = 1 THEN RAISE deadlock_detected; END IF; RETURN old; END $$`,
				`CREATE TRIGGER stall BEFORE DELETE ON contents FOR EACH ROW EXECUTE FUNCTION stall()`)
			Expect(w.do("retention purge --before 30d --apply")).To(HavePrefix("Deleted 1 row"))
			Expect(readable()).To(ConsistOf("new"))
		})
	}

	It("refuses a selection of everything, a future cutoff and absurd times", func() {
		w.pass(10 * day)
		purge := func(before time.Time, more ...string) outcome {
			args := []string{"retention", "purge", "--apply", "--before", before.Format(time.RFC3339)}
			return w.try(append(args, more...)...)
		}
		Expect(purge(w.now().Add(-day))).To(exit(1, "all the content"))
		Expect(w.try("retention", "set", "5", "--apply")).To(exit(1, "all the content"))
		Expect(w.try("retention", "set", "0", "--apply", "--all")).To(exit(1, "choose from 1"))
		Expect(purge(w.now().Add(day), "--all")).To(exit(1, "in the future"))
		Expect(purge(time.Unix(5, 0))).To(exit(1, "before any record"))
		Expect(w.try("retention", "purge", "--apply")).To(exit(2, "--before"))

		w.tamper(`UPDATE contents SET born = 7 WHERE event = (SELECT min(event) FROM contents)`)
		Expect(purge(w.now().Add(-day), "--all")).To(exit(1, "dated before 1971"))
		Expect(after(0)).To(ConsistOf("old", "new"))
	})

	It("counts from its arrival for an event from a device whose clock was never set", func() {
		e := w.prompt("unset")
		e.Time = time.Unix(60, 0)
		w.upload(a, e)
		Expect(after(89)).To(ContainElement("unset"))
		Expect(after(2)).To(BeEmpty())
	})
})

package server_test

import (
	"math"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

var _ = onEachDatabase("The key that signs policy", func(w *world) {
	It("is rotated for every server, and old and new devices both follow", func() {
		old, other := w.signIn(ada), w.start()
		w.roll("a")
		together(2, func(i int) string { return []*replica{w.replica, other}[i].ctl("policy", "rotate-key") })
		current := report[admin.Status](w, "policy", "status").Key
		Expect(current).NotTo(Equal(old.Enrollment.PolicyKey))

		fresh := w.signIn(ada)
		Expect(fresh.Enrollment.PolicyKey).To(Equal(current))
		enroll := protocol.Enroll{Token: w.ctl("devices", "token"), Device: laptop()}
		Expect(as[protocol.Enrollment](other.post(newKey(), protocol.EnrollPath, enroll)).PolicyKey).To(Equal(current))

		for _, server := range []*replica{w.replica, other, w.start()} {
			for _, a := range []*account{old, fresh} {
				release, _ := server.received(a)
				Expect(release.Base.Source).To(Equal(draft("a")))
			}
			server.ctl("policy", "reissue")
			Expect(bundle.Open([]byte(server.download(old).Body), must(old.Enrollment.PolicyKey.Public()))).
				Error().To(MatchError(ContainSubstring("does not verify")))
		}
	})
})

var _ = onEachDatabase("A server restored from a backup", func(w *world) {
	var a *account
	BeforeEach(func() {
		a = w.signIn(ada)
		w.roll("a")
	})
	claim := func(on *replica, device *account, revision int64) int64 {
		GinkgoHelper()
		return on.orders(device, protocol.Heartbeat{Device: laptop(), Policy: revision}).Policy
	}

	It("overtakes its devices once, however many report to however many servers", func() {
		servers := []*replica{w.replica, w.start()}
		devices := []*account{a, w.signIn(ada), w.signIn(ada), w.signIn(ada)}
		ordered := together(len(devices), func(i int) int64 { return claim(servers[i%2], devices[i], int64(5+i)) })
		release, revision := w.received(a)
		Expect(ordered).To(HaveEach(revision))
		Expect(revision).To(BeNumerically(">", 8))
		Expect(release.Base.Source).To(Equal(draft("a")))
		Expect(w.audited("policy.overtake")).To(ConsistOf(MatchRegexp(`^dev_\w+ .* issued revision 1 again`)))
		Expect(w.ctl("policy", "rollback")).To(HaveSuffix("to the default policy."))
	})

	It("has only the old key if the backup is from before a rotation, and a new sign-in gives it", func() {
		db, backup := w.sql(), []byte{}
		Expect(db.QueryRow("SELECT policy_key FROM server").Scan(&backup)).To(Succeed())
		w.ctl("policy", "rotate-key")
		rotated := protocol.Follow(a.Enrollment.PolicyKey, w.orders(a, a.heartbeat()).PolicyKeys)
		must(db.Exec("UPDATE server SET policy_key = $1", backup))
		must(db.Exec("DELETE FROM successions"))
		must(db.Exec("DELETE FROM policies WHERE revision > 1"))

		Expect(claim(w.replica, a, 2)).To(Equal(claim(w.replica, a, 2)))
		signed := []byte(w.download(a).Body)
		Expect(bundle.Open(signed, must(rotated.Public()))).Error().To(MatchError(ContainSubstring("does not verify")))
		again := as[protocol.Binding](w.redeem(newAccount(a.device), w.ctl("claims", "new", ada)))
		Expect(bundle.Open(signed, must(again.Enrollment.PolicyKey.Public()))).Error().NotTo(HaveOccurred())
	})

	It("follows no device twice, and no fleet for long, until an administrator makes a change", func() {
		revision := claim(w.replica, a, 2)
		Expect(claim(w.replica, a, revision+1)).To(Equal(revision))
		for range 2 * store.MaxOvertakes {
			revision = claim(w.replica, w.signIn(ada), revision+1)
		}
		Expect(w.audited("policy.overtake")).To(HaveLen(store.MaxOvertakes))
		w.roll("b")
		Expect(claim(w.replica, a, revision+2)).To(Equal(revision + 2 + store.Headroom))
	})

	It("does not believe an absurd revision, but shows it, and lets an administrator pass it", func() {
		for _, revision := range []int64{math.MinInt64, math.MaxInt64, 20000} {
			Expect(claim(w.replica, a, revision)).To(BeEquivalentTo(1))
		}
		Expect(w.ctl("policy", "status")).To(MatchRegexp(`laptop +ahead +20000`))
		Expect(w.ctl("policy", "reissue", "--above", "20000")).To(Equal("Revision 20001: issued revision 1 again."))
	})
})

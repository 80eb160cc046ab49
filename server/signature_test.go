package server_test

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
)

// together runs n copies of do at once, and returns their answers.
func together[T any](n int, do func(i int) T) []T {
	answers := make([]T, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			defer GinkgoRecover()
			answers[i] = do(i)
		})
	}
	group.Wait()
	return answers
}

func successes(answers []answer) (n int) {
	for _, a := range answers {
		Expect(a.Status).To(BeNumerically("<", 500), a.Body)
		if a.Status == http.StatusOK {
			n++
		}
	}
	return n
}

var _ = onEachDatabase("A signed request", func(w *world) {
	var a *account
	var upload request
	BeforeEach(func() {
		a = w.signIn(ada)
		upload = w.sign(a.key, http.MethodPost, protocol.EventsPath, batch(w.prompt("one")))
	})

	It("is refused if its body or its path was changed, or it is not signed", func() {
		forged, moved, bare := upload, upload, upload
		forged.body = bytes.Replace(upload.body, []byte("words"), []byte("wordz"), 1)
		moved.path, bare.header = protocol.LogoutPath, http.Header{}
		for _, q := range []request{forged, moved, bare} {
			Expect(w.send(q)).To(beRefused(protocol.BadSignature))
		}
		Expect(w.export()).To(BeEmpty())
		Expect(w.send(upload)).To(beOK())
	})

	It("is refused when stale, with the server's time", func() {
		w.pass(time.Hour)
		stale := w.send(upload)
		Expect(stale).To(beRefused(protocol.StaleSignature))
		Expect(http.ParseTime(stale.Header.Get("Date"))).To(BeTemporally("==", w.now().Truncate(time.Second)))
	})

	It("is honoured once among two servers, even when sent to both at once", func() {
		servers := []*replica{w.replica, w.start()}
		Expect(successes(together(8, func(i int) answer { return servers[i%2].send(upload) }))).To(Equal(1))
		w.pass(4 * time.Minute)
		w.sweep()
		Expect(servers[1].send(upload)).To(beRefused(protocol.Replayed))
	})

	It("cannot be replayed on the routes that new keys use", func() {
		b := newAccount(newKey())
		other := w.start()
		enroll := protocol.Enroll{Token: w.ctl("devices", "token"), Device: laptop()}
		for _, q := range []request{
			w.sign(b.device, http.MethodPost, protocol.EnrollPath, enroll),
			w.sign(b.key, http.MethodPost, protocol.AuthorizePath, authorizeForm(b)),
			w.sign(b.key, http.MethodPost, protocol.TokenPath, tokenForm(w.authorize(b))),
			w.sign(b.key, http.MethodPost, protocol.ClaimPath,
				protocol.Redeem{Claim: w.ctl("claims", "new", ada), SignIn: b.SignIn}),
		} {
			Expect(w.send(q)).To(Or(beOK(), beRefused(protocol.AuthorizationPending)))
			Expect(other.send(q)).To(beRefused(protocol.Replayed))
		}
	})

	It("is forgotten once it could only be stale", func() {
		Expect(w.rows("nonces")).To(Equal(1))
		w.pass(11 * time.Minute)
		w.sweep()
		Expect(w.rows("nonces")).To(BeZero())
	})

	It("leaves nothing behind if its key is unknown", func() {
		stranger := newAccount(newKey())
		Expect(w.post(stranger.key, protocol.EventsPath, batch())).To(beRefused(protocol.UnknownKey))
		Expect(w.post(stranger.key, protocol.HeartbeatPath, nil)).To(beRefused(protocol.UnknownKey))
		Expect(w.enroll(stranger.device, "guess")).To(beRefused(protocol.InvalidGrant))
		Expect(w.redeem(stranger, "guess")).To(beRefused(protocol.InvalidGrant))
		Expect(w.poll(stranger, protocol.Authorization{DeviceCode: "guess"})).To(beRefused(protocol.InvalidGrant))
		Expect([]int{w.rows("nonces"), w.rows("devices")}).To(Equal([]int{1, 1}), "ada's sign-in")
	})

	It("needs the right kind of key", func() {
		Expect(w.post(a.device, protocol.EventsPath, batch(w.prompt("one")))).To(beRefused(protocol.UnknownKey))
		Expect(w.post(a.device, protocol.LogoutPath, nil)).To(beRefused(protocol.UnknownKey))
		Expect(w.post(a.key, protocol.HeartbeatPath, a.heartbeat())).To(beRefused(protocol.UnknownKey))
		Expect(w.send(w.sign(a.key, http.MethodGet, protocol.PolicyPath, nil))).To(beRefused(protocol.UnknownKey))
		Expect(w.enroll(a.key, w.ctl("devices", "token"))).To(beRefused(protocol.InvalidRequest))
	})

	DescribeTable("is refused by every server from the moment of", func(revoke func()) {
		other, bystander := w.start(), w.signIn(ada)
		Expect(other.upload(a, w.prompt("before"))).To(ConsistOf(protocol.Accepted))
		revoke()
		Expect(other.send(upload)).To(beRefused(protocol.RevokedKey))
		Expect(other.upload(bystander, w.prompt("after"))).To(ConsistOf(protocol.Accepted))
	},
		Entry("logout", func() { Expect(w.post(a.key, protocol.LogoutPath, nil)).To(beOK()) }),
		Entry("revoking its key", func() { w.ctl("keys", "revoke", "--", string(a.public())) }),
		Entry("revoking its device", func() { w.ctl("devices", "revoke", a.Enrollment.Device) }),
	)

	It("is refused once all of a person's keys are revoked", func() {
		w.ctl("people", "add", bo, "--team", "acme")
		second, other := w.signIn(ada), w.signIn(bo)
		Expect(w.ctl("keys", "revoke", "ADA@example.com")).To(Equal("Revoked 2 account keys."))
		Expect(w.post(second.key, protocol.EventsPath, batch())).To(beRefused(protocol.RevokedKey))
		Expect(w.post(other.key, protocol.EventsPath, batch())).To(beOK())
	})
})

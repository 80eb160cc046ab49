package server_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("An enrollment token", func(w *world) {
	It("enrolls as many devices as it has uses, and a device may repeat it", func() {
		token, first := w.ctl("devices", "token", "--uses", "3"), newKey()
		enrollment := as[protocol.Enrollment](w.enroll(first, token+"\r\n"))
		Expect(successes(together(6, func(int) answer { return w.enroll(newKey(), token) }))).To(Equal(2))
		Expect(as[protocol.Enrollment](w.enroll(first, token))).To(Equal(enrollment))
		Expect(w.ctl("devices", "tokens")).To(MatchRegexp(`used up +3 of 3`))
	})

	It("stops working when it expires or is revoked", func() {
		brief, lasting := w.ctl("devices", "token", "--expires", "2d"), w.ctl("devices", "token", "--expires", "never")
		w.pass(2 * day)
		Expect(w.enroll(newKey(), brief)).To(beRefused(protocol.InvalidGrant))
		w.pass(1000 * day)
		Expect(w.enroll(newKey(), lasting)).To(beOK())
		w.ctl("devices", "revoke-token", report[[]admin.Token](w, "devices", "tokens")[1].ID)
		Expect(w.enroll(newKey(), lasting)).To(beRefused(protocol.InvalidGrant))
	})

	It("does not bring back a revoked device, and nor does a sign-in", func() {
		token, device := w.ctl("devices", "token"), newKey()
		w.ctl("devices", "revoke", as[protocol.Enrollment](w.enroll(device, token)).Device)
		Expect(w.enroll(device, token)).To(beRefused(protocol.RevokedKey))
		Expect(w.redeem(newAccount(device), w.ctl("claims", "new", ada))).To(beRefused(protocol.RevokedKey))
		Expect(w.post(newKey(), protocol.HeartbeatPath, nil)).To(beRefused(protocol.UnknownKey))
	})
})

var _ = onEachDatabase("A claim", func(w *world) {
	var a *account
	var claim string
	BeforeEach(func() { a, claim = newAccount(newKey()), w.ctl("claims", "new", "Ada@Example.com") })

	It("binds a key to its person and consent, and enrolls the device", func() {
		binding := as[protocol.Binding](w.redeem(a, claim))
		Expect(binding.Person).To(And(HaveField("Email", ada), HaveField("Team", "acme/eng"), HaveField("Role", "member")))
		Expect(binding.Consent).To(Equal(a.SignIn.Consent))
		Expect(report[[]admin.Device](w, "devices", "list")).To(ConsistOf(HaveField("ID", binding.Enrollment.Device)))
		Expect(report[[]admin.Key](w, "keys", "list", "--person", ada)).To(ConsistOf(
			And(HaveField("Key", a.public()), HaveField("Hostname", "laptop"), HaveField("Account", "ada"))))
	})

	It("serves one key, however many race for it", func() {
		Expect(successes(together(6, func(int) answer { return w.redeem(newAccount(newKey()), claim) }))).To(Equal(1))
	})

	It("may be repeated by that key, which cannot widen its consent so", func() {
		a.SignIn.Consent.Categories = []event.Category{event.TokenUsage}
		first := as[protocol.Binding](w.redeem(a, claim))
		a.SignIn.Consent.Categories = event.Categories()
		Expect(as[protocol.Binding](w.redeem(a, claim))).To(Equal(first))
	})

	It("expires", func() {
		w.pass(day + time.Second)
		Expect(w.redeem(a, claim)).To(beRefused(protocol.InvalidGrant))
	})

	It("signs in a key whose last answer was lost, but not one in use or revoked", func() {
		Expect(w.redeem(a, claim)).To(beOK())
		Expect(w.redeem(a, w.ctl("claims", "new", ada))).To(beOK())
		w.upload(a, w.prompt("one"))
		Expect(w.redeem(a, w.ctl("claims", "new", ada))).To(And(beRefused(protocol.InvalidRequest), say("new key")))
		w.ctl("keys", "revoke", ada)
		Expect(w.redeem(a, claim)).To(beRefused(protocol.RevokedKey))
		Expect(w.redeem(a, w.ctl("claims", "new", ada))).To(beRefused(protocol.RevokedKey))
	})

	It("signs in to the team that is asked for", func() {
		w.ctl("people", "add", ada, "--team", "acme/ops")
		Expect(w.signIn(ada).Person.Team).To(Equal("acme/eng"))
		a.Team = "Acme/Ops"
		Expect(as[protocol.Binding](w.redeem(a, claim)).Person.Team).To(Equal("acme/ops"))
	})

	DescribeTable("stays unspent after a sign-in with", func(spoil func(), cause string) {
		spoil()
		Expect(w.redeem(a, claim)).To(And(beRefused(protocol.InvalidRequest), say(cause)))
		Expect(w.rows("devices")).To(BeZero())
		Expect(w.redeem(newAccount(newKey()), claim)).To(beOK())
	},
		Entry("another device's name", func() { a.DeviceKey = protocol.KeyOf(newKey()) }, "vouch"),
		Entry("a second spelling of the device's key", func() { a.DeviceKey += "\n" }, "vouch"),
		Entry("the device's own key", func() { a.key = a.device; a.Voucher = protocol.Vouch(a.key, a.public()) }, "both"),
		Entry("another disclosure", func() { a.SignIn.Consent.Disclosure = 2 }, "disclosure 2"),
		Entry("an unknown category", func() { a.SignIn.Consent.Categories[0] = "dreams" }, "unknown category"),
		Entry("a team that is not theirs", func() { a.Team = "acme" }, "not in the team"),
		Entry("control characters", func() { a.Account = "a\x00da" }, "printable"),
	)
})

package server_test

import (
	"context"
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/console"
	"halofy-agent/server/store"
)

var _ = onEachDatabase("A password that somebody else knows", func(w *world) {
	const page, chosen = "/me/password", "words that are hers alone"
	var b *browser
	BeforeEach(func() { b = w.browser(ada) })
	change := func(current, next string, ticked ...string) answer {
		return b.submit(page, url.Values{"current": {current}, "password": {next}, "confirm": {next}, "devices": ticked})
	}
	approve := func(a *account) protocol.Authorization {
		GinkgoHelper()
		code := w.authorize(a)
		Expect(w.submit("/connect", url.Values{
			"user_code": {code.UserCode}, "email": {ada}, "password": {passphrase}, "action": {"approve"},
		})).To(beOK())
		return code
	}
	connect := func() *account {
		GinkgoHelper()
		a := newAccount(newKey())
		a.Binding = as[protocol.Binding](w.poll(a, approve(a)))
		return a
	}
	live := func(a *account) bool { return !w.orders(a, a.heartbeat()).Keys[0].Revoked }

	It("is changed from My data, which ends every other way in", func() {
		f := w.footholdOf(ada)
		b = w.newBrowser()
		b.logIn(ada, passphrase)
		Expect(b.open("/me")).To(say(`href="` + page + `"`))
		Expect(b.open(page)).To(say(`name="devices" checked`))
		copied := w.newBrowser()
		copied.client.Jar.SetCookies(b.at, b.client.Jar.Cookies(b.at))

		Expect(change(passphrase, chosen, "on")).To(say("Your password is changed"))
		Expect([]bool{b.signedIn(), copied.signedIn(), f.browser.signedIn(), live(f.account)}).
			To(HaveExactElements(true, false, false, false))
		Expect([]answer{f.terminal.get("/me"), f.robot.get("/me")}).To(HaveEach(beShutOut()))
		Expect(w.poll(f.approved, f.code)).To(beRefused(protocol.InvalidGrant))
		Expect(w.setPassword(f.link, passphrase)).NotTo(beOK())
		Expect(w.newBrowser().logIn(ada, passphrase)).To(say("password is wrong"))
		Expect(w.newBrowser().logIn(ada, chosen)).To(say("signed in as"))
		Expect(w.audited("person.password")).To(ContainElement(
			ada + " person.password changed it, and revoked 1 keys, 2 sessions and 1 tokens"))
	})

	It("is changed without signing devices out, and one's own sign-in is revoked by itself", func() {
		own, planted := connect(), connect()
		Expect(change(passphrase, chosen)).To(beOK())
		Expect(b.open("/me")).To(say("device=" + planted.Enrollment.Device))
		stranger := w.hire(bo, "acme/eng", "owner")
		Expect(stranger.post("/me/sign-ins/revoke", admin.OwnSignIn{Device: own.Enrollment.Device, Account: "ada"})).
			To(beRefused(admin.NotFound))
		Expect(b.submit("/do/revoke-mine?account=ada&device="+planted.Enrollment.Device, url.Values{})).
			To(say("Revoked the sign-in"))
		Expect([]bool{live(own), live(planted)}).To(HaveExactElements(true, false))
		Expect(w.audited("key.revoke")).To(ConsistOf(ada + " key.revoke their own"))
	})

	It("is changed only with the current one, from the session's own form, within a few guesses", func() {
		Expect(change(passphrase, "short")).To(say("too short"))
		Expect(change(passphrase, passphrase)).To(say("choose a new one"))
		Expect(b.submit(page, url.Values{"csrf": {""}}).Status).To(Equal(http.StatusForbidden))
		for range console.MaxWrongPasswords {
			Expect(change("a guess", chosen)).To(say("not your current password"))
		}
		Expect(change(passphrase, chosen).Status).To(Equal(http.StatusTooManyRequests))
		w.pass(store.GuessWindow)
		Expect(change(passphrase, chosen)).To(beOK())
	})

	It("opens nothing if it is changed while it is being checked", func() {
		code := w.authorize(newAccount(newKey()))
		Expect(w.directly(func(ctx context.Context, db *store.Store) error {
			checked, request := must(db.PasswordHash(ctx, ada)), must(db.Request(ctx, code.UserCode))
			Expect(change(passphrase, chosen)).To(beOK())
			_, signingIn := db.LogIn(ctx, ada, checked)
			_, approving := db.Approve(ctx, request, ada, checked, nil)
			Expect([]error{signingIn, approving}).To(HaveEach(MatchError(ContainSubstring("just been changed"))))
			return nil
		})).To(Succeed())
	})

	It("gains no trust by a change, which its inviter could have made", func() {
		Expect(w.setPassword(w.hire(bo, "acme/eng", "admin").do("people invite "+ada), passphrase)).To(beOK())
		b.logIn(ada, passphrase)
		Expect(change(passphrase, chosen)).To(beOK())
		Expect(w.try("roles", "set", ada, "owner")).To(exit(1, "have them set another"))
	})

	It("takes the devices that it approved with it, once, when its person comes by single sign-on", func() {
		planted, claimed, late := connect(), w.signIn(ada), newAccount(newKey())
		uncollected := approve(late)
		enter := w.switchToProvider()
		Expect(live(planted)).To(BeTrue())
		arrived := enter("1", ada)
		Expect([]bool{live(planted), live(claimed), b.signedIn()}).To(HaveExactElements(false, true, false))
		Expect(w.poll(late, uncollected)).To(beRefused(protocol.InvalidGrant))
		Expect(w.audited("person.password")).To(ContainElement(ContainSubstring("single sign-on, and revoked 1 keys")))
		Expect(arrived.open("/me")).NotTo(say(page))
		Expect(arrived.open(page)).To(say("no passwords"))

		own := newAccount(newKey())
		code := w.authorize(own)
		Expect(arrived.submit("/connect", url.Values{"user_code": {code.UserCode}, "action": {"approve"}})).To(beOK())
		own.Binding = as[protocol.Binding](w.poll(own, code))
		enter("1", ada)
		Expect(live(own)).To(BeTrue())
	})
})

package server_test

import (
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

const cy = "cy@example.com"

var _ = onEachDatabase("A role", func(w *world) {
	It("holds from the next request, on any server, and reaches the person's devices", func() {
		a, person := w.signIn(ada), w.browser(ada).terminal()
		person.server = w.start()
		Expect(person.try("people list")).To(exit(1, `needs the permission "view"`))
		Expect(w.do("roles set " + ada + " Auditor --team Acme/Eng/ --content")).To(
			Equal(ada + " is auditor of acme/eng with content."))
		Expect(person.do("people list")).To(ContainSubstring(ada))
		Expect(w.orders(a, a.heartbeat()).Keys[0].Person.Role).To(Equal("auditor"))
		Expect(w.do("roles list")).To(MatchRegexp(ada + ` +auditor of acme/eng with content`))
		w.do("roles set " + ada + " member --team acme/eng")
		Expect(person.try("people list")).To(exit(1, "(member)"))
		Expect(w.audited("role.")).To(HaveLen(2))
	})

	It("is refused if it is misspelt, or its team is", func() {
		Expect(w.try("roles", "set", ada, "boss")).To(exit(1, "is not a role"))
		Expect(w.try("roles", "set", ada, "provisioner")).To(exit(1, "is not a role"))
		Expect(w.try("roles", "set", ada, "admin", "--team", "acme/emg")).To(exit(1, "no team acme/emg"))
		Expect(w.try("roles", "set", ada, "admin", "--team", "")).To(exit(2, "it is empty"))
		Expect(w.try("roles", "set", ada, "admin", "--team", "/")).To(exit(1, "is not a team"))
	})

	It("cannot be widened by its holder, directly or through a token, a group or a move", func() {
		w.do("people add " + cy + " --team acme/sales")
		owner := w.hire(bo, "acme/eng", "owner", "auditor --team acme/eng --content")
		for _, line := range []string{
			"roles set " + bo + " owner --content", "roles set " + cy + " auditor --content --team acme",
			"tokens new t --role auditor --content", "groups map mine --role auditor --content",
		} {
			Expect(owner.try(line)).To(exit(1, "cannot give more"), line)
		}
		for _, line := range []string{
			"people move " + cy + " --team acme/eng", "people add " + cy + " --team acme/eng/web",
			"groups map sales --team acme/eng",
		} {
			Expect(owner.try(line)).To(exit(1, `would give you the permission "content"`), line)
		}
		owner.do("people move " + ada + " --team acme/sales")
	})

	It("does not take over, weaken or shut out a stronger account", func() {
		w.do("roles set " + ada + " owner")
		lesser := w.hire(bo, "acme/eng", "admin --content")
		for _, line := range []string{
			"people invite %", "claims new %", "people unlink %", "people offboard %", "people move % --team acme/ops",
			"people add % --team acme/ops", "roles set % member", "roles set % auditor",
		} {
			Expect(lesser.try(strings.Replace(line, "%", ada, 1))).To(exit(1, "more than you hold"), line)
		}
		Expect(lesser.try("roles set " + bo + " owner")).To(exit(1, "cannot give more"))
	})

	It("does not keep a link or a claim for someone who has since become stronger", func() {
		lesser := w.hire(bo, "acme/eng", "admin --content")
		link, claim := lesser.do("people invite "+ada), lesser.do("claims new "+ada)
		w.do("roles set " + ada + " owner")
		Expect(w.setPassword(link, passphrase)).To(say("may no longer"))
		Expect(w.redeem(newAccount(newKey()), claim)).To(And(beRefused(protocol.InvalidGrant), say("may no longer")))
	})

	It("is not given to an account whose password a lesser administrator could know", func() {
		Expect(w.setPassword(w.hire(bo, "acme/eng", "admin").do("people invite "+ada), passphrase)).To(beOK())
		planted := w.newBrowser()
		planted.logIn(ada, passphrase)
		w.do("roles set " + ada + " auditor")
		Expect(w.try("roles", "set", ada, "owner")).To(exit(1, "have them set another"))
		w.browser(ada)
		w.do("roles set " + ada + " owner")
		Expect(planted.signedIn()).To(BeFalse())
	})

	It("does not read someone's conversations by signing in as them", func() {
		blind := w.hire(bo, "acme/eng", "admin")
		link := blind.do("people invite " + ada)
		w.upload(w.signIn(ada), w.prompt("one"))
		Expect(w.setPassword(link, passphrase)).To(say("may no longer"))
		Expect(blind.try("people invite " + ada)).To(exit(1, "opens their conversations"))
		Expect(blind.try("claims new " + ada)).To(exit(1, "opens their conversations"))
		Expect(blind.do("people add "+ada+" --team acme/ops")).To(BeEmpty(), "no link")
		w.do("roles set " + bo + " admin --content")
		Expect(w.setPassword(blind.do("people invite "+ada), passphrase)).To(beOK())
	})

	It("keeps no way into a newcomer's account while they come in by another", func() {
		blind := w.hire(bo, "acme/eng", "admin")
		Expect(blind.try("claims new " + ada)).To(exit(1, "may read content"))

		By("using the link after their claim")
		link := blind.do("people add " + cy + " --team acme/eng")
		w.signIn(cy)
		Expect(w.setPassword(link, passphrase)).To(say("may no longer"))

		By("using it before their claim")
		claim := w.do("claims new " + ada)
		Expect(w.setPassword(blind.do("people invite "+ada), passphrase)).To(beOK())
		Expect(w.redeem(newAccount(newKey()), claim)).To(beRefused(protocol.InvalidGrant))
		Expect(w.try("claims", "new", ada)).To(exit(1, "could have used it"))

		By("approving a device with it, before they set their own password")
		planted := newAccount(newKey())
		code := w.authorize(planted)
		Expect(w.submit("/connect", url.Values{
			"user_code": {code.UserCode}, "email": {ada}, "password": {passphrase}, "action": {"approve"},
		})).To(beOK())
		Expect(w.poll(planted, code)).To(beOK())
		w.browser(ada)
		Expect(w.post(planted.key, protocol.EventsPath, batch(w.prompt("late")))).To(beShutOut())

		own := w.signIn(ada)
		w.browser(ada) // a link that nobody lesser made costs no sign-in when it is replaced
		Expect(w.upload(own, w.prompt("one"))).To(ConsistOf(protocol.Accepted))
	})
})

var _ = onEachDatabase("An API token", func(w *world) {
	It("is shown once, stored as a digest, named in the audit log, and ends when it expires", func() {
		robot := w.hire(bo, "acme/eng", "admin").with("--role admin --team acme/eng --expires 2h")
		robot.do("budget set acme/eng 5 --per day")
		listed := report[[]admin.APIToken](w, "tokens", "list")
		Expect(listed).To(ConsistOf(And(HaveField("Secret", ""), HaveField("Maker", bo), HaveField("Used", w.now()))))
		Expect(w.audited("budget.")).To(ConsistOf(HavePrefix(bo + " (" + listed[0].ID + ") budget.set")))
		Expect(robot.me().Email).To(BeEmpty(), "it has none of its maker's own data")
		w.pass(2 * time.Hour)
		Expect(robot.try("whoami")).To(exit(1, "expired or revoked"))
	})

	It("must expire, and makes no other", func() {
		Expect(w.root().try("tokens new t --role admin --expires never")).To(exit(2, "write a duration"))
		Expect(w.root().try("tokens new t --role admin --expires 367d")).To(exit(1, "366 days"))
		Expect(w.root().with("--role owner").try("tokens new t --role auditor")).To(exit(1, "cannot make tokens"))
	})

	It("works only while its maker holds its role", func() {
		robot := w.hire(bo, "acme/eng", "admin").with("--role admin")
		w.do("roles set " + bo + " auditor")
		Expect(robot.try("whoami")).To(exit(1, "no longer holds"))
	})

	It("is listed and revoked by its maker or an owner, and by nobody else", func() {
		maker, other := w.hire(bo, "acme/eng", "auditor"), w.hire(cy, "acme/eng", "admin")
		first, second := maker.with("--role auditor"), maker.with("--role auditor")
		tokens := as[admin.Page[admin.APIToken]](maker.get("/api-tokens")).Items
		Expect(other.do("tokens list")).To(BeEmpty())
		Expect(other.try("tokens revoke " + tokens[0].ID)).To(exit(1, "no token with that id"))
		maker.do("tokens revoke " + tokens[0].ID)
		Expect(first.get("/me")).To(beShutOut())
		Expect(second.get("/me")).To(beOK())
		w.do("tokens revoke " + tokens[1].ID)
		Expect(second.get("/me")).To(beShutOut())
	})
})

// foothold is every way in that one person can have.
type foothold struct {
	w               *world
	browser         *browser
	terminal, robot holder
	account         *account
	approved        *account // in the browser, and has yet to come for its key
	code            protocol.Authorization
	claim, link     string
}

func (w *world) footholdOf(email string) *foothold {
	GinkgoHelper()
	w.do("roles set " + email + " admin")
	f := &foothold{w: w, browser: w.browser(email), account: w.signIn(email), approved: newAccount(newKey())}
	f.terminal = f.browser.terminal()
	f.robot, f.code = f.terminal.with("--role auditor"), w.authorize(f.approved)
	Expect(w.submit("/connect", url.Values{
		"user_code": {f.code.UserCode}, "email": {email}, "password": {passphrase}, "action": {"approve"},
	})).To(beOK())
	f.claim, f.link = w.do("claims new "+email), w.do("people invite "+email)
	return f
}

func (f *foothold) expectGone(email string) {
	GinkgoHelper()
	w := f.w
	Expect(w.post(f.account.key, protocol.EventsPath, batch(w.prompt("late")))).To(beShutOut())
	Expect(w.orders(f.account, f.account.heartbeat()).Keys[0].Revoked).To(BeTrue())
	Expect(f.browser.signedIn()).To(BeFalse())
	Expect(f.terminal.get("/me")).To(beShutOut())
	Expect(f.robot.get("/me")).To(beShutOut())
	Expect(w.poll(f.approved, f.code)).To(beRefused(protocol.InvalidGrant))
	Expect(w.redeem(newAccount(newKey()), f.claim)).To(beRefused(protocol.InvalidGrant))
	Expect(w.setPassword(f.link, passphrase)).NotTo(beOK())
	Expect(f.browser.logIn(email, passphrase)).To(say("password is wrong"))
}

var _ = onEachDatabase("Offboarding", func(w *world) {
	It("ends every way in, keeps the archive, and reinstating brings none of them back", func() {
		f := w.footholdOf(ada)
		w.upload(f.account, w.prompt("one"))
		Expect(w.do("people offboard " + ada)).To(ContainSubstring("1 key, 2 sessions and 1 token"))
		f.expectGone(ada)
		for _, line := range []string{"claims new %", "people invite %", "people add % --team acme", "roles set % admin"} {
			Expect(w.root().try(strings.Replace(line, "%", ada, 1))).To(exit(1, "was offboarded"), line)
		}
		Expect(w.do("people list")).To(ContainSubstring("offboarded"))
		Expect(w.export()).To(HaveLen(1))
		w.do("people reinstate " + ada)
		f.expectGone(ada)
		Expect(w.browser(ada).terminal().me().Rights).To(BeEmpty())
	})
})

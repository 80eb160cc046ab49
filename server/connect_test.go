package server_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/console"
	"halofy-agent/server/store"
)

const passphrase = "plenty of caf\u00e9 words"

func authorizeForm(a *account) url.Values {
	return url.Values{"client_id": {protocol.ClientID}, protocol.SignInField: {string(must(json.Marshal(a.SignIn)))}}
}

func tokenForm(code protocol.Authorization) url.Values {
	return url.Values{
		"client_id": {protocol.ClientID}, "grant_type": {protocol.DeviceGrant}, "device_code": {code.DeviceCode},
	}
}

func (w *world) authorize(a *account) protocol.Authorization {
	GinkgoHelper()
	return as[protocol.Authorization](w.post(a.key, protocol.AuthorizePath, authorizeForm(a)))
}

func (w *world) poll(a *account, code protocol.Authorization) answer {
	w.pass(store.PollInterval)
	return w.post(a.key, protocol.TokenPath, tokenForm(code))
}

func (r *replica) open(link string) answer {
	return r.send(request{http.MethodGet, strings.TrimPrefix(link, r.w.url), http.Header{}, nil})
}

// submit posts a form, with headers given as name and value.
func (r *replica) submit(link string, form url.Values, headers ...string) answer {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	for i := 0; i < len(headers); i += 2 {
		header.Set(headers[i], headers[i+1])
	}
	return r.send(request{http.MethodPost, strings.TrimPrefix(link, r.w.url), header, []byte(form.Encode())})
}

func (w *world) setPassword(link, password string) answer {
	return w.submit(link, url.Values{"password": {password}, "confirm": {password}})
}

var _ = onEachDatabase("An invitation", func(w *world) {
	It("sets a password once, and opening it spends nothing", func() {
		link := w.ctl("people", "add", bo, "--team", "acme")
		Expect(w.open(link)).To(And(beOK(), say(bo)))
		Expect(w.setPassword(link, "short")).To(say("too short"))
		Expect(w.submit(link, url.Values{"password": {passphrase}, "confirm": {"other"}})).To(say("differ"))
		Expect(w.setPassword(link, passphrase)).To(And(beOK(), say("halofy-agent login --server "+w.url)))
		Expect(w.setPassword(link, passphrase)).To(say("was used or has expired"))
		Expect(w.ctl("people", "add", bo, "--team", "acme/ops")).To(BeEmpty(), "they need no other link")
	})

	It("ends when another is made, or after a week", func() {
		first, second := w.ctl("people", "invite", ada), w.ctl("people", "invite", ada)
		Expect(w.open(first)).NotTo(beOK())
		Expect(w.open(second)).To(beOK())
		w.pass(store.InvitationLifetime)
		Expect(w.setPassword(second, passphrase)).NotTo(beOK())
	})
})

var _ = onEachDatabase("Connect", func(w *world) {
	var a *account
	var code protocol.Authorization
	var form url.Values
	begin := func() {
		code = w.authorize(a)
		form = url.Values{
			"user_code": {code.UserCode}, "email": {" ADA@example.com"}, "password": {passphrase},
			"category": {"usage", "prompts"}, "action": {"approve"},
		}
	}
	BeforeEach(func() {
		Expect(w.setPassword(w.ctl("people", "invite", ada), passphrase)).To(beOK())
		a = newAccount(newKey())
		begin()
	})

	It("shows what is asked, for whom, and on what terms", func() {
		Expect(code.VerificationURI).To(Equal(w.url + "/connect"))
		page := w.open(code.CompleteURI)
		Expect(page).To(And(beOK(), say(code.UserCode), say(">laptop<"), say(">ada<"), say(">claude-code<")))
		for _, category := range event.Categories() {
			Expect(page).To(say(`value="` + string(category) + `" checked`))
			Expect(page).To(say(html.EscapeString(protocol.Describe(category))))
		}
		for _, term := range as[protocol.Info](w.open(protocol.InfoPath)).Disclosure.Terms() {
			Expect(strings.NewReplacer("<code>", "`", "</code>", "`").Replace(html.UnescapeString(page.Body))).To(
				ContainSubstring(term.Answer))
		}
		Expect(page).To(And(say("the server of Acme"), say("kept for 90 days")))
		Expect(page.Header.Get("Content-Security-Policy")).To(HavePrefix("default-src 'none'"))
	})

	It("keeps a device's markup as text", func() {
		a.Device.Hostname = "<script>x</script>"
		Expect(w.open(w.authorize(a).CompleteURI)).To(And(say("&lt;script&gt;x"), Not(say("<script"))))
	})

	It("waits, then binds the key with what the person left ticked, on any server", func() {
		Expect(w.poll(a, code)).To(beRefused(protocol.AuthorizationPending))
		Expect(w.post(a.key, protocol.TokenPath, tokenForm(code))).To(beRefused(protocol.SlowDown))
		form.Set("user_code", strings.ToLower(strings.ReplaceAll(code.UserCode, "-", " ")))
		form.Set("password", "plenty of cafe\u0301 words")
		Expect(w.start().submit("/connect", form)).To(And(beOK(), say("approved")))
		binding := as[protocol.Binding](w.poll(a, code))
		Expect(binding.Person.Email).To(Equal(ada))
		Expect(binding.Consent.Categories).To(Equal([]event.Category{event.Prompts, event.TokenUsage}))
		Expect(w.upload(a, w.prompt("one"))).To(ConsistOf(protocol.Accepted))
		Expect(as[protocol.Binding](w.poll(a, code))).To(Equal(binding))
		Expect(w.submit("/connect", form)).To(say("wrong, used or expired"))
	})

	It("grants no category that was not proposed", func() {
		a.SignIn.Consent.Categories = []event.Category{event.Tools}
		begin()
		Expect(w.submit("/connect", form)).To(say("You share nothing"))
		Expect(as[protocol.Binding](w.poll(a, code)).Consent.Categories).To(BeEmpty())
	})

	It("serves only the key that asked", func() {
		Expect(w.submit("/connect", form)).To(beOK())
		Expect(w.poll(newAccount(a.device), code)).To(beRefused(protocol.InvalidGrant))
		Expect(w.rows("account_keys")).To(BeZero())
	})

	It("can be refused without a password", func() {
		Expect(w.submit("/connect", url.Values{"user_code": {code.UserCode}, "action": {"deny"}})).To(beOK())
		Expect(w.submit("/connect", form)).NotTo(beOK())
		Expect(w.poll(a, code)).To(beRefused(protocol.AccessDenied))
	})

	It("expires", func() {
		w.pass(store.CodeLifetime)
		Expect(w.submit("/connect", form)).NotTo(beOK())
		Expect(w.poll(a, code)).To(beRefused(protocol.ExpiredToken))
	})

	It("refuses a form from another site, and a team that is not theirs", func() {
		Expect(w.submit("/connect", form, "Sec-Fetch-Site", "cross-site").Status).To(Equal(http.StatusForbidden))
		Expect(w.poll(a, code)).To(beRefused(protocol.AuthorizationPending))
		a.Team = "acme/sales"
		begin()
		Expect(w.submit("/connect", form)).To(say("not in the team"))
	})

	It("answers alike for a wrong password and an unknown person, and keeps the choices", func() {
		form.Set("password", "not the password")
		wrong := w.submit("/connect", form)
		Expect(wrong).To(And(say("password is wrong"), say(`"usage" checked`), Not(say(`"tools" checked`))))
		form.Set("email", bo)
		Expect(w.submit("/connect", form).Body).To(Equal(strings.ReplaceAll(wrong.Body, ada, bo)))
	})

	It("stops guesses at one person's password, and not their colleagues or their other address", func() {
		Expect(w.setPassword(w.ctl("people", "add", bo, "--team", "acme"), passphrase)).To(beOK())
		servers := []*replica{w.replica, w.start()}
		form.Set("password", "not the password")
		statuses := map[int]int{}
		for _, guess := range together(console.MaxWrongPasswords+4, func(i int) answer {
			return servers[i%2].submit("/connect", form, "X-Forwarded-For", fmt.Sprintf("10.0.0.%d, 192.0.2.1", i))
		}) {
			statuses[guess.Status]++
		}
		Expect(statuses).To(Equal(map[int]int{401: console.MaxWrongPasswords, 429: 4}))
		begin()
		Expect(w.submit("/connect", form, "X-Forwarded-For", "192.0.2.1")).To(say("too many wrong attempts"))
		Expect(w.submit("/connect", form, "X-Forwarded-For", "192.0.2.2")).To(beOK())
		begin()
		form.Set("email", bo)
		Expect(w.submit("/connect", form, "X-Forwarded-For", "192.0.2.1")).To(beOK())
		w.pass(store.GuessWindow)
		begin()
		Expect(w.submit("/connect", form, "X-Forwarded-For", "192.0.2.1")).To(beOK())
	})

	It("counts only wrong codes against an address", func() {
		must(w.sql().Exec("DELETE FROM attempts"))
		Expect(w.open("/connect?user_code=BBBB-BBBB")).To(say("wrong, used or expired"))
		must(w.sql().Exec("UPDATE attempts SET failures = $1", console.MaxWrongCodes-1))
		for range 3 {
			Expect(w.open(code.CompleteURI)).To(beOK())
		}
		Expect(w.open("/connect?user_code=BBBB-BBBB")).To(say("wrong, used or expired"))
		Expect(w.open(code.CompleteURI).Status).To(Equal(http.StatusTooManyRequests))
	})

	It("bounds the sign-ins that strangers start, without shutting out enrolled devices", func() {
		must(w.sql().Exec(`WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
			INSERT INTO authorizations (device_code, user_code, public, sign_in, source, state, polled, expires)
			SELECT CAST(CAST(i AS TEXT) AS BYTEA), CAST(CAST(i AS TEXT) AS BYTEA), '', '', source, state, 0, expires
			FROM n, authorizations`, store.MaxSignInsPerSource))
		Expect(w.post(a.key, protocol.AuthorizePath, authorizeForm(a))).To(beRefused(admin.RateLimited))
		Expect(w.enroll(a.device, w.ctl("devices", "token"))).To(beOK())
		w.authorize(a)
		w.pass(2 * store.CodeLifetime)
		w.sweep()
		Expect(w.rows("authorizations")).To(BeZero())
	})
})

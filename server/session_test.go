package server_test

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"halofy-agent/server/admin"
	"halofy-agent/server/console"
	"halofy-agent/server/ctl"
	"halofy-agent/server/store"
)

var _ = onEachDatabase("A browser's session", func(w *world) {
	var b *browser
	BeforeEach(func() { b = w.browser(ada) })

	It("holds on any server until it expires, and is then swept", func() {
		b.replica = w.start() // cookies do not tell ports apart
		Expect(b.signedIn()).To(BeTrue())
		w.pass(store.LoginLifetime)
		Expect(b.signedIn()).To(BeFalse())
		Expect(b.at.String()).To(HaveSuffix("/signin?next=" + url.QueryEscape(admin.LoginPath)))
		w.pass(day)
		w.sweep()
		Expect(w.rows("logins")).To(BeZero())
	})

	It("is in a cookie that scripts cannot read, which is no bearer token, and ends on the server", func() {
		b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		set := b.logIn(ada, passphrase).Header.Values("Set-Cookie")
		Expect(set).To(HaveEach(HaveSuffix("; HttpOnly; SameSite=Lax")))
		cookie := must(http.ParseSetCookie(set[len(set)-1]))
		Expect(holder{w.replica, cookie.Value}.get("/me")).To(beShutOut())
		Expect(b.open(admin.Prefix + "/me").Status).To(Equal(http.StatusUnauthorized))
		Expect(b.open(admin.LoginPath)).To(beOK())
		b.submit("/signout", url.Values{})
		b.client.Jar.SetCookies(b.at, []*http.Cookie{cookie})
		Expect(b.open(admin.LoginPath).Status).To(Equal(http.StatusSeeOther))
	})

	It("takes no form without its own CSRF token, nor one from another site", func() {
		other := w.newBrowser()
		other.logIn(ada, passphrase)
		for _, token := range []string{"", other.csrf} {
			Expect(b.submit("/signout", url.Values{"csrf": {token}}).Status).To(Equal(http.StatusForbidden))
		}
		cookie := b.client.Jar.Cookies(b.at)
		Expect(w.submit("/signout", url.Values{"csrf": {b.csrf}}, "Sec-Fetch-Site", "same-site",
			"Cookie", cookie[0].String()+"; "+cookie[1].String()).Status).To(Equal(http.StatusForbidden))
		Expect(w.submit("/signin", url.Values{"email": {ada}, "password": {passphrase}},
			"Sec-Fetch-Site", "cross-site").Status).To(Equal(http.StatusForbidden))
		Expect(b.signedIn()).To(BeTrue())
		Expect(b.submit("/signout", url.Values{})).To(say("You are signed out"))
		Expect(b.signedIn()).To(BeFalse())
	})

	It("leads only to pages of this server", func() {
		for next, wanted := range map[string]string{
			"/people?team=a": "/people?team=a", "//example.com": "/", "https://example.com": "/",
			`/\example.com`: "/%5Cexample.com", "/\t/example.com": "/",
		} {
			Expect(w.open("/signin?next="+url.QueryEscape(next))).To(say(`name="next" value="`+wanted+`"`), next)
		}
	})

	It("ends when the password is set anew", func() {
		Expect(w.setPassword(w.ctl("people", "invite", ada), passphrase)).To(beOK())
		Expect(b.signedIn()).To(BeFalse())
	})

	It("lets a person in from their own browser, and on to Connect, when their office has used up its guesses", func() {
		code := w.authorize(newAccount(newKey()))
		stranger := w.newBrowser()
		stranger.logIn(ada, "not the password")
		stranger.open("/connect?user_code=BBBB-BBBB")
		must(w.sql().Exec("UPDATE attempts SET failures = $1", max(console.MaxWrongPasswordsBySource, console.MaxWrongCodes)))
		Expect(stranger.logIn(ada, passphrase).Status).To(Equal(http.StatusTooManyRequests))
		Expect(stranger.open(code.CompleteURI).Status).To(Equal(http.StatusTooManyRequests))
		Expect(b.logIn(ada, passphrase)).To(beOK())
		Expect(b.submit("/connect", url.Values{
			"user_code": {code.UserCode}, "email": {ada}, "password": {passphrase}, "action": {"approve"},
		})).To(say("Sign-in approved"))
		for range console.MaxWrongCodesByPerson {
			Expect(b.open("/connect?user_code=BBBB-BBBB")).To(say("wrong, used or expired"))
		}
		Expect(b.open("/connect?user_code=BBBB-BBBB").Status).To(Equal(http.StatusTooManyRequests))
	})

	It("does not refuse a crowd with right codes, when their address is close to its limit", func() {
		code := w.authorize(newAccount(newKey()))
		w.open("/connect?user_code=BBBB-BBBB")
		must(w.sql().Exec("UPDATE attempts SET failures = $1", console.MaxWrongCodes-10))
		Expect(successes(together(60, func(int) answer { return w.open(code.CompleteURI) }))).To(Equal(60))
	})

	It("signs halofyctl in by a typed code, for that server alone, until it signs out", func(ctx context.Context) {
		w.do("roles set " + ada + " auditor")
		env := map[string]string{"HOME": GinkgoT().TempDir()}
		Expect(halofyctl(env, "whoami", "--server", w.url)).To(exit(1, "run `halofyctl login`"))
		said, exited := gbytes.NewBuffer(), make(chan int, 1)
		go func() {
			root := ctl.Command(func(name string) string { return env[name] })
			exited <- run(ctx, root, []string{"login", "--server", w.url}, said, said)
		}()
		Eventually(said).Should(gbytes.Say(`code \S+\n`))
		asked := regexp.MustCompile(`Open (\S+)\nand enter the code (\S+)`).FindStringSubmatch(string(said.Contents()))
		Expect(b.open(asked[1])).To(And(say("(auditor)"), Not(say(asked[2]))))
		Expect(b.submit(asked[1], url.Values{"code": {"BBBB-BBBB"}})).To(say("not the code"))
		Expect(b.submit(asked[1], url.Values{"code": {asked[2]}})).To(beOK())
		Expect(b.submit(asked[1], url.Values{"code": {asked[2]}})).To(say("used already"))
		Eventually(exited).Should(Receive(BeZero()))

		Expect(halofyctl(env, "whoami").Stdout).To(Equal(ada + " at " + w.url + ": auditor\n"))
		Expect(halofyctl(env, "whoami", "--server", w.start().url)).To(exit(1, "not signed in to"))
		file := filepath.Join(env["HOME"], ".config", "halofy", "halofyctl.json")
		if runtime.GOOS != "windows" {
			Expect(must(os.Stat(file)).Mode().Perm()).To(BeEquivalentTo(0o600))
		}
		kept := must(os.ReadFile(file))
		Expect(halofyctl(env, "logout").Stdout).To(HavePrefix("Signed out"))
		Expect(file).NotTo(BeAnExistingFile())
		Expect(os.WriteFile(file, kept, 0o600)).To(Succeed())
		Expect(halofyctl(env, "whoami")).To(exit(1, "no longer"))
		Expect(b.signedIn()).To(BeTrue())
	})
})

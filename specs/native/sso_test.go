//go:build native

package native_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"halofy-agent/specs/provider"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

var _ = Describe("Single sign-on through oidc-provider", func() {
	It("signs halofyctl in as a new person, with the team and role of their groups, until they are offboarded", func() {
		const ada = "ada@example.com"
		dir := GinkgoT().TempDir()
		bin, err := filepath.Abs("../../bin")
		Expect(err).NotTo(HaveOccurred())
		idp, err := provider.Start(sandbox.Tools(), dir)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(idp.Stop)
		server := &rig.Server{Programs: rig.Programs(bin), Dir: filepath.Join(dir, "server"), Args: idp.Args()}
		DeferCleanup(server.Stop)
		Expect(server.Start()).To(Succeed())
		Expect(idp.Admit(server.URL, map[string][]string{ada: {"eng", "leads"}})).To(Succeed())
		Expect(server.Ctl("groups", "map", "eng", "--team", "acme/eng")).Error().NotTo(HaveOccurred())
		Expect(server.Ctl("groups", "map", "leads", "--role", "admin", "--team", "acme/eng")).Error().NotTo(HaveOccurred())

		halofyctl := func(args ...string) *gexec.Session {
			cmd := exec.Command(server.Programs.Path("halofyctl"), args...)
			cmd.Env = []string{"HOME=" + dir}
			session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(func() { session.Kill() })
			return session
		}
		login := halofyctl("login", "--server", server.URL)
		Eventually(login.Err, "1m").Should(gbytes.Say(`code \S+\n`))
		asked := regexp.MustCompile(`Open (\S+)\nand enter the code (\S+)`).FindStringSubmatch(string(login.Err.Contents()))

		jar, _ := cookiejar.New(nil)
		browser := &http.Client{Jar: jar}
		var at *url.URL
		var page string
		load := func(response *http.Response, err error) {
			GinkgoHelper()
			Expect(err).NotTo(HaveOccurred())
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			at, page = response.Request.URL, string(body)
			Expect(response.StatusCode).To(Equal(http.StatusOK), page)
		}
		load(browser.Get(asked[1]))
		load(browser.Get(server.URL + "/signin/begin?" + at.RawQuery))
		Expect(at.String()).To(HavePrefix(idp.Issuer))
		load(browser.PostForm(at.String(), url.Values{"prompt": {"login"}, "login": {ada}, "password": {"any"}}))
		load(browser.PostForm(at.String(), url.Values{"prompt": {"consent"}}))
		Expect(at.String()).To(Equal(asked[1]))
		csrf := regexp.MustCompile(`name="csrf" value="([^"]+)"`).FindStringSubmatch(page)[1]
		load(browser.PostForm(at.String(), url.Values{"csrf": {csrf}, "code": {asked[2]}}))

		Eventually(login, "1m").Should(gexec.Exit(0))
		Expect(login).To(gbytes.Say("as " + ada + ": admin of acme/eng"))
		Expect(halofyctl("people", "list").Wait("1m")).To(gbytes.Say(ada + ` +acme/eng +admin of acme/eng`))
		Expect(halofyctl("devices", "token").Wait("1m").Err).To(gbytes.Say("concerns the whole organization"))
		Expect(server.Ctl("people", "offboard", ada)).To(ContainSubstring("2 sessions"))
		Expect(halofyctl("whoami").Wait("1m")).To(gexec.Exit(1))
	})
})

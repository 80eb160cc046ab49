//go:build unix

package specs_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

func browse(address string, form url.Values) string {
	GinkgoHelper()
	response, err := http.Get(address)
	if form != nil {
		Expect(response.Body.Close()).To(Succeed())
		response, err = http.PostForm(address, form)
	}
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	return string(page)
}

var _ = Describe("Signing in", func() {
	var w world
	BeforeEach(func() {
		w = newWorld()
		write(w.Home(".claude", "settings.json"), "{}\n")
	})
	claim := func(email string) string {
		GinkgoHelper()
		claim, err := w.server.Claim(email, "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		return claim
	}

	Context("in the browser", func() {
		const password = "correct horse battery"
		var (
			login    *gexec.Session
			approval url.Values
		)
		BeforeEach(func() {
			address := regexp.MustCompile(`http://\S+`)
			invitation := address.FindString(w.ctl("people", "add", alice, "--team", "acme/eng"))
			browse(invitation, url.Values{"password": {password}, "confirm": {password}})

			cmd := exec.Command(programs.Path("halofy-agent"), "login", "--server", w.server.URL)
			cmd.Env = w.Env()
			var err error
			login, err = gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(func() { login.Kill() })
			Eventually(login).Should(gbytes.Say("Waiting"))
			said := string(login.Out.Contents())
			Expect(browse(address.FindString(said), nil)).To(And(ContainSubstring("Who sees it"), ContainSubstring("90 days")))
			code := regexp.MustCompile(`code (\S+)\.`).FindStringSubmatch(said)[1]
			approval = url.Values{"user_code": {code}, "email": {alice}, "password": {password}}
		})

		It("shares what was ticked on the approval page", func() {
			approval["action"], approval["category"] = []string{"approve"}, []string{"prompts"}
			browse(w.server.URL+"/connect", approval)
			Eventually(login).Should(gexec.Exit(0))
			Expect(login).To(gbytes.Say("Signed in as alice@example.com"))
			Expect(login).To(gbytes.Say("Claude Code.* is connected"))
			turn(w.Session(), "shared", "not shared")
			Expect(w.archive(event.Prompt, event.Reply)).To(Equal([]string{"prompt shared"}))
		})

		It("touches nothing if the person refuses", func() {
			approval.Set("action", "deny")
			browse(w.server.URL+"/connect", approval)
			Eventually(login).Should(gexec.Exit(1))
			Expect(w.doctor()).To(ContainElements("consent.signed_out", "hooks.not_connected"))
		})
	})

	It("with a claim shows the consent screen, and takes only an answer for consent", func() {
		login := []string{"login", "--server", w.server.URL, "--claim", claim(alice)}
		Expect(w.Type("\n", login...)).To(fail(1, "no answer"))
		result := w.Type("maybe\nprompts usage\n", login...)
		Expect(result.Err()).To(Succeed())
		Expect(result.Stdout).
			To(MatchRegexp(`(?s)Claude Code.*What you type.*Who sees it.*90 days.*You share: prompts, usage\.`))
	})

	It("can be repeated after a failure, and a claim works once", func() {
		login := []string{"login", "--server", w.server.URL, "--consent", "all", "--claim"}
		good := claim(alice)
		Expect(w.Agent(append(login, "mistyped")...)).To(fail(1, "claim"))
		w.agent(append(login, good)...)
		w.agent("logout")
		Expect(w.Agent(append(login, good)...)).To(fail(1, "claim"))
		Expect(w.filesWith(good)).To(BeEmpty())
	})

	It("starts the account's service if it is not running", func() {
		w.Kill()
		w.agent("login", "--server", w.server.URL, "--consent", "all", "--claim", claim(alice))
		Expect(w.doctor()).To(ContainElements("service.running", "consent.given"))
		w.agent("service", "stop")
		Expect(w.Session().Prompt("stopped on purpose")).To(beSilent())
		Expect(w.doctor()).To(ContainElement("service.down"))
	})

	It("comes first: before any service has run, commands say that none does", func() {
		for _, command := range [][]string{{"explain"}, {"grant", "request"}, {"sync"}, {"usage"}} {
			Expect(w.Agent(append(command, "--home", w.Home("unused"))...)).To(fail(1, "service is not running"))
		}
	})

	It("says how to replace a variable that the service was started with", func() {
		login := []string{"login", "--consent", "all", "--claim", claim(alice)}
		w.Kill()
		w.Extra = []string{"HALOFY_SERVER=" + strings.Replace(w.server.URL, "http:", "https:", 1)}
		Expect(w.Agent(login...)).To(fail(1, "secure connection"))
		w.Extra = append(w.Extra, "HALOFY_CA_FILE=ca.pem")
		Expect(w.Agent(login...)).To(fail(1, "HALOFY_CA_FILE has changed since the service started"))
		w.agent("service", "restart")
		Expect(w.Agent(login...)).To(And(fail(1, "give its full path"), Not(fail(1, "has changed"))))
		w.Extra = []string{"HALOFY_SERVER=" + w.server.URL}
		Expect(w.Agent(login...)).To(fail(1, "unset the variable, and then run `halofy-agent service restart`"))
		w.agent("service", "restart")
		w.agent(login...)
	})

	It("sends nothing to another server that the settings come to name", func() {
		Expect(w.Login(w.server, alice, "prompts")).To(Succeed())
		var uploads atomic.Int32
		other := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
			if r.URL.Path == protocol.EventsPath {
				uploads.Add(1)
			}
			http.Error(response, `{"error": "unknown_key"}`, http.StatusUnauthorized)
		}))
		defer other.Close()
		settings := filepath.Join(w.State(), "agent.yaml")
		write(settings, "server: "+other.URL+"\n")
		w.Agent("sync")
		Expect(w.Session().Prompt("for the first server")).To(beSilent())
		Expect(w.Agent("sync")).To(HaveField("Exit", 1))
		Expect(uploads.Load()).To(BeZero())

		write(settings, "server: "+strings.Replace(w.server.URL, "127.0.0.1", "localhost", 1)+"\n")
		Expect(w.archive()).To(Equal([]string{"prompt for the first server"}))
	})

	It("refuses a server that is neither HTTPS nor on loopback", func() {
		Expect(w.Agent("login", "--server", "http://halofy.invalid")).To(fail(1, "https"))
	})

	It("leaves each event with its person, whoever is signed in when it is sent", func() {
		Expect(w.Login(w.server, alice, "prompts")).To(Succeed())
		w.server.Stop()
		Expect(w.Session().Prompt("from alice")).To(beSilent())
		Expect(w.agent("logout")).To(ContainSubstring("1 event from before now"))
		Expect(w.Session().Prompt("from nobody")).To(beSilent())

		Expect(w.server.Start()).To(Succeed())
		Expect(w.Login(w.server, "bob@example.com", "prompts")).To(Succeed())
		Expect(w.Session().Prompt("from bob")).To(beSilent())
		w.agent("sync")
		Expect(w.server.Events()).To(HaveExactElements(
			And(HaveField("Person", alice), HaveField("Content.Text", "from alice"), HaveField("Seq", BeEquivalentTo(1))),
			And(HaveField("Person", "bob@example.com"), HaveField("Content.Text", "from bob"),
				HaveField("Seq", BeEquivalentTo(2))),
		))
		Expect(strings.Count(w.ctl("keys", "list"), "revoked")).To(Equal(1))
	})

	It("on a revoked device takes a purge, and says so", func() {
		Expect(w.Login(w.server, alice, "prompts")).To(Succeed())
		w.ctl("devices", "revoke", regexp.MustCompile(`dev_\w+`).FindString(w.ctl("devices", "list")))
		Expect(w.Login(w.server, alice, "prompts")).To(MatchError(ContainSubstring("state is purged")))
		w.agent("uninstall", "all")
		w.agent("service", "stop")
		Eventually(os.RemoveAll).WithArguments(w.State()).Should(Succeed())
		Expect(w.Login(w.server, alice, "prompts")).To(Succeed())
		Expect(w.Session().Prompt("on a new device")).To(beSilent())
		Expect(w.archive()).To(Equal([]string{"prompt on a new device"}))
	})

	It("ends when an administrator revokes the key", func() {
		Expect(w.Login(w.server, alice, "prompts")).To(Succeed())
		w.ctl("keys", "revoke", alice)
		Eventually(w.doctor).Should(ContainElement("consent.revoked"))
		Expect(w.Session().Prompt("revoked")).To(beSilent())
		Expect(w.Login(w.server, alice, "prompts")).To(Succeed())
		Expect(w.Session().Prompt("signed in again")).To(beSilent())
		Expect(w.archive()).To(Equal([]string{"prompt signed in again"}))
	})
})

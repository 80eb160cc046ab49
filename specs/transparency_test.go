//go:build unix

package specs_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"halofy-agent/agent/control"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

func (w world) activity() (overview control.Overview) {
	GinkgoHelper()
	result := w.Agent("activity", "--json")
	Expect(json.Unmarshal([]byte(result.Stdout), &overview)).To(Succeed(), result.Stderr)
	return overview
}

func fakeGitHubToken() string { return "ghp_" + strings.Repeat("aZ3kQ9xB7mW2", 3) }

var _ = Describe("Activity", func() {
	It("tells what was collected, what waits, what was redacted and who has read it, and no content", func() {
		w := signedIn("all")
		s := w.Session()
		turn(s, "my words "+fakeGitHubToken(), "its words")
		w.agent("sync")
		Expect(w.agent("activity")).To(And(
			MatchRegexp(`prompt +1 +1`), MatchRegexp(`1  github`), ContainSubstring("Nobody."), Not(ContainSubstring("words"))))
		w.ctl("events", "export")
		Expect(w.agent("activity")).To(ContainSubstring("admin exported events (2 items)"))

		w.server.Stop()
		Expect(s.Bash("ls", fakeGitHubToken())).To(beSilent())
		Expect(w.Agent("activity")).To(fail(1, "what the server has is unknown"))
		Expect(w.activity().Waiting).To(ConsistOf(HaveField("Type", event.ToolCall),
			And(HaveField("Type", event.ToolResult), HaveField("Redactions", int64(1)))))
	})

	It("exports the content only once the person has approved that in the browser", func() {
		const password = "correct horse battery"
		w, address := newWorld(), regexp.MustCompile(`http://\S+`)
		browse(address.FindString(w.ctl("people", "add", alice, "--team", "acme/eng")),
			url.Values{"password": {password}, "confirm": {password}})
		Expect(w.Login(w.server, alice, "all")).To(Succeed())
		turn(w.Session(), "my <words>", "its words")
		w.agent("activity", "export", "--no-content", w.Home("times"))
		Expect(read(w.Home("times"))).To(And(ContainSubstring(`"type":"prompt"`), Not(ContainSubstring("words"))))
		Expect(w.Agent("activity", "export", w.Home("times"))).To(fail(1, "exists"))

		cmd := exec.Command(programs.Path("halofy-agent"), "activity", "export", w.Home("all"))
		cmd.Env = w.Env()
		export, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { export.Kill() })
		Eventually(export).Should(gbytes.Say("Waiting"))
		Expect(w.Home("all")).NotTo(BeAnExistingFile())
		Expect(browse(address.FindString(string(export.Out.Contents())),
			url.Values{"action": {"approve"}, "email": {alice}, "password": {password}})).To(ContainSubstring("approved"))
		Eventually(export).Should(gexec.Exit(0))
		Expect(read(w.Home("all"))).To(And(ContainSubstring("my <words>"), ContainSubstring("its words"),
			ContainSubstring(`"type":"sign_in"`), ContainSubstring(`"viewer":"alice@example.com"`)))
		Expect(os.Stat(w.Home("all"))).To(HaveField("Mode()", os.FileMode(0o600)))
	})
})

var _ = Describe("A pause for a while", func() {
	It("ends by itself, also across a restart, and a plain pause does not", func() {
		w := signedIn("prompts")
		s := w.Session()
		Expect(w.Agent("pause", "--for", "0s")).To(fail(2, "length of time"))
		Expect(w.agent("pause", "--for", "1d")).To(MatchRegexp(`until \d{4}-`))
		Expect(w.agent("status")).To(ContainSubstring("paused until"))
		Expect(s.Prompt("paused")).To(beSilent())
		w.agent("pause")
		Expect(w.agent("status")).To(ContainSubstring("paused; run"))

		w.agent("pause", "--for", "500ms")
		w.Kill()
		Expect(w.Start()).To(Succeed())
		Eventually(w.agent).WithArguments("status").ShouldNot(ContainSubstring("paused"))
		Expect(s.Prompt("after")).To(beSilent())
		Expect(w.archive(event.Prompt)).To(ConsistOf("prompt after"))
	})

	It("can be made while the service is down", func() {
		w := signedIn("prompts")
		s := w.Session()
		w.Kill()
		w.agent("pause", "--for", "1h")
		Expect(s.Prompt("paused")).To(beSilent())
		Expect(w.Start()).To(Succeed())
		Expect(w.agent("status")).To(ContainSubstring("paused until"))
		Expect(w.archive(event.Prompt)).To(BeEmpty())
	})
})

var _ = Describe("Withdrawing a category", func() {
	It("breaks off an upload that is under way", func() {
		w := newWorld()
		target, err := url.Parse(w.server.URL)
		Expect(err).NotTo(HaveOccurred())
		var held, cut atomic.Bool
		slow := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.URL.Path == protocol.EventsPath && !held.Swap(true) {
				_, _ = io.Copy(io.Discard, r.Body)
				<-r.Context().Done()
				cut.Store(true)
				return
			}
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(out, r)
		}))
		DeferCleanup(func() { w.Kill(); slow.Close() })
		claim, err := w.server.Claim(alice, "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		write(w.Home(".claude", "settings.json"), "{}\n")
		w.agent("login", "--server", slow.URL, "--claim", claim, "--consent", "prompts,tools", "--hosts", "claude-code")

		s := w.Session()
		Expect(s.Prompt("kept")).To(beSilent())
		Expect(s.Bash("ls", "withdrawn")).To(beSilent())
		Eventually(held.Load).Should(BeTrue())
		w.agent("consent", "prompts")
		Eventually(cut.Load, "10s").Should(BeTrue()) // well before the request would time out
		Expect(w.archive()).To(Equal([]string{"prompt kept", "gap withdrawn", "gap withdrawn"}))
	})

	It("holds for the spool and for unread transcripts, even if the category is given again", func() {
		w := signedIn("prompts,replies,tools")
		s := w.Session()
		w.Kill()
		turn(s, "kept", "withdrawn")
		Expect(s.Bash("ls", "withdrawn")).To(beSilent())
		w.server.Stop()
		Expect(w.Start()).To(Succeed())
		w.agent("consent", "prompts")
		Expect(w.server.Start()).To(Succeed())
		Expect(w.Login(w.server, alice, "prompts,replies,tools")).To(Succeed())
		Expect(w.archive(event.Prompt, event.Reply, event.ToolCall, event.ToolResult)).To(ConsistOf("prompt kept"))
	})
})

var _ = Describe("A wider disclosure", func() {
	It("asks again, and until then collects nothing new but the token counts that a budget needs", func() {
		w := signedIn("all")
		w.ctl("budget", "set", alice, "100", "--per", "day")
		s := w.Session()
		turn(s, "before", "before")
		w.agent("sync")
		w.Kill() // so that the device hears of it late
		w.ctl("retention", "set", "365", "--apply")
		Expect(s.Bash("echo unheard", "unheard")).To(Or(beSilent(), deny("")))
		Expect(w.Start()).To(Succeed())
		w.agent("sync")

		Expect(w.doctor()).To(ContainElement("consent.outdated"))
		Expect(w.Session().Start().Stdout).To(ContainSubstring("changed its terms"))
		Expect(w.agent("resume")).To(ContainSubstring("nothing is shared until `halofy-agent login`"))
		turn(s, "unasked", "unasked")
		Expect(w.archive(event.Usage)).To(HaveLen(2))

		claim, err := w.server.Claim(alice, "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		Expect(w.Type("all\n", "login", "--claim", claim).Stdout).To(
			And(ContainSubstring("365 days"), MatchRegexp(`Detection\s+is\s+not\s+perfect`)))
		turn(s, "after", "after")
		Expect(w.archive(event.Prompt, event.Reply, event.ToolCall, event.ToolResult)).
			To(ConsistOf("prompt before", "reply before", "prompt after", "reply after"))
	})
})

var _ = Describe("Setup sharing", func() {
	enable := func(w world, more ...string) rig.Result {
		return w.Type("yes\n", append([]string{"setup-enable", "--project", w.Home("project")}, more...)...)
	}
	request := func(w world) string {
		GinkgoHelper()
		w.ctl("setup", "request", alice)
		w.agent("sync")
		return w.ctl("setup", "show", alice)
	}

	It("takes a consent of its own, beside the category", func() {
		w := signedIn("prompts")
		Expect(enable(w)).To(fail(1, "include setup"))
		Expect(w.Login(w.server, alice, "all")).To(Succeed())
		Expect(w.Type("no\n", "setup-enable", "--project", w.Home("project"))).To(fail(1, "did not agree"))
		Expect(w.Agent("setup-enable", "--project", w.Home("project"))).To(fail(1, "no answer"))
		Expect(enable(w, "--label", w.Home())).To(fail(1, "no slash"))
		_, err := w.server.Ctl("setup", "request", alice)
		Expect(err).To(MatchError(ContainSubstring("shares no setup")))

		for i := range protocol.MaxSetupScopes {
			dir := w.Home(strings.Repeat("p", i+1))
			write(dir+"/CLAUDE.md", "")
			w.agent("setup-enable", "--project", dir, "--consent", protocol.SetupTerms)
		}
		Expect(enable(w)).To(fail(1, "at most 8 scopes"))
		w.agent("consent", "prompts")
		w.agent("sync")
		Expect(w.ctl("setup", "list", "--json")).To(Equal("[]"))
	})

	It("is read afresh at each request, without paths or secrets, and is deleted when it is disabled", func() {
		w := signedIn("all")
		write(w.Home("project", "CLAUDE.md"), "Run "+w.Home("project", "ci.sh")+" with "+fakeGitHubToken()+"\n")
		write(w.Home(".claude", "CLAUDE.md"), "Not chosen.\n")
		Expect(enable(w, "--label", "Payments").Stdout).To(And(
			ContainSubstring(w.server.URL), ContainSubstring(w.Home("project"))))
		Expect(request(w)).To(And(ContainSubstring("Run <project>/ci.sh with [REDACTED"),
			Not(ContainSubstring(w.Home())), Not(ContainSubstring("Not chosen"))))
		Expect(w.agent("setup-status")).To(ContainSubstring("project/CLAUDE.md"))
		Expect(w.agent("activity")).To(ContainSubstring("admin read shared setup files"))

		write(w.Home("project", "CLAUDE.md"), "Newer words.\n")
		w.agent("pause")
		Expect(request(w)).To(And(ContainSubstring("no answer yet"), Not(ContainSubstring("Newer"))))
		w.agent("resume")
		Expect(request(w)).To(And(ContainSubstring("Newer words."), Not(ContainSubstring("ci.sh"))))
		Expect(w.filesWith("Newer words")).To(BeEmpty())

		Expect(w.server.Publish(map[string]string{"a.rego": "package halofy.consent\n\nwithhold contains \"setup\"\n"})).
			To(Succeed())
		w.agent("sync")
		Expect(request(w)).To(And(ContainSubstring("withheld by policy"), Not(ContainSubstring("Newer"))))
		Expect(w.server.Publish(rig.NoDestroy())).To(Succeed())
		w.agent("sync")
		Expect(request(w)).To(ContainSubstring("Newer words."))

		w.server.Stop()
		Expect(w.agent("setup-disable")).To(ContainSubstring("has not heard"))
		Expect(w.server.Start()).To(Succeed())
		w.agent("sync")
		Expect(w.activity().Server.SetupFiles).To(BeZero())
		Expect(w.ctl("setup", "list", "--json")).To(Equal("[]"))
	})
})

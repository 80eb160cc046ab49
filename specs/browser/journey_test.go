//go:build native

package browser_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"halofy-agent/specs/provider"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

var _ = Describe("An administrator, with a keyboard and an OpenID provider", Ordered, func() {
	const (
		ada    = "ada@example.com"
		markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script><b>zebra</b>`
	)
	var (
		server  *rig.Server
		device  *rig.Device
		session *rig.Session
		t       *tab
	)
	BeforeAll(func() {
		programs := rig.Programs(must(filepath.Abs("../../bin")))
		Expect(programs.Path("halofy-server")).To(BeAnExistingFile(), "run `make build` first")
		dir := must(os.MkdirTemp("", "halofy")) // short enough for a socket
		DeferCleanup(os.RemoveAll, dir)
		idp := must(provider.Start(sandbox.Tools(), dir))
		DeferCleanup(idp.Stop)
		server = &rig.Server{Programs: programs, Dir: filepath.Join(dir, "server"), Args: idp.Args()}
		DeferCleanup(server.Stop)
		Expect(server.Start()).To(Succeed())
		Expect(idp.Admit(server.URL, map[string][]string{ada: {"admins", "eng"}})).To(Succeed())
		must(server.Ctl("groups", "map", "admins", "--role", "owner", "--content"))
		must(server.Ctl("groups", "map", "eng", "--team", "acme/eng"))
		device = &rig.Device{Programs: programs, Dir: dir}
		DeferCleanup(device.Kill)
		Expect(device.Start()).To(Succeed())
		Expect(os.Mkdir(device.Home(".claude"), 0o700)).To(Succeed())
		session, t = device.Session(), newTab()
	})
	agent := func(args ...string) string {
		GinkgoHelper()
		result := device.Agent(args...)
		Expect(result.Err()).To(Succeed())
		return result.Stdout
	}
	destroy := func() string { return session.Bash("terraform destroy", "gone").Stdout }

	It("signs in, and is told what to do next", func() {
		t.open(server.URL)
		t.picture("sso")
		t.choose("Continue with single sign-on")
		t.fill("login", ada)
		t.fill("password", "any")
		t.choose("Sign-in")
		t.choose("Continue")
		Expect(t.text()).To(And(ContainSubstring(ada), MatchRegexp(`(?s)No devices yet.*Enroll devices`)))
		t.picture("empty")
	})

	It("approves a device", func() {
		login := exec.Command(device.Programs.Path("halofy-agent"), "login", "--server", server.URL)
		login.Env = device.Env()
		terminal := must(gexec.Start(login, GinkgoWriter, GinkgoWriter))
		DeferCleanup(func() { terminal.Kill() })
		Eventually(terminal).Should(gbytes.Say("Waiting"))
		t.open(regexp.MustCompile(`http://\S+`).FindString(string(terminal.Out.Contents())))
		t.picture("connect")
		t.choose("Approve and sign in")
		Eventually(terminal).Should(gexec.Exit(0))
		Expect(terminal).To(gbytes.Say("Signed in as " + ada))
		agent("sync")
		Eventually(func() string {
			t.open(server.URL + "/devices")
			return t.text()
		}).Should(MatchRegexp(`(?s)` + regexp.QuoteMeta(must(os.Hostname())) + `.*` + ada + `.*Online`))
	})

	It("finds a conversation by its words, in which markup stays text", func() {
		session.Start()
		Expect(session.Prompt("Why is this striped? " + markup)).To(BeZero())
		session.Bash("echo '"+markup+"'", markup)
		session.Stop("Done.")
		agent("sync")
		t.choose("Conversations")
		Eventually(func() string {
			t.fill("words", "ZEBRA striped")
			t.choose("Search")
			return t.text()
		}).Should(ContainSubstring("<b>zebra</b>"))
		t.choose(ada + " · Claude Code")
		Expect(t.text()).To(ContainSubstring("Why is this striped? " + markup))
		Expect(run(t, chromedp.Evaluate[int](`document.querySelectorAll("main img, main b, script").length`))).To(BeZero())
		Expect(run(t, chromedp.Title())).To(Equal("Conversation · Halofy"))
		t.picture("markup")
	})

	It("approves a grant, which lets one call through", func() {
		Expect(server.Publish(rig.NoDestroy())).To(Succeed())
		agent("sync")
		denial := destroy()
		Expect(denial).To(ContainSubstring("Use the pipeline."))
		agent("grant", "request", regexp.MustCompile(`\b[0-9a-f]{10}\b`).FindString(denial),
			"--reason", "The cluster is stuck.")
		t.choose("Overview")
		t.choose("Review")
		Expect(t.text()).To(ContainSubstring("The cluster is stuck."))
		t.choose("Approve")
		t.choose("Approve grant")
		Expect(t.text()).To(ContainSubstring(ada + " may pass the rule no-terraform-destroy 1 time"))
		t.picture("approved")
		Eventually(destroy).Should(BeEmpty())
		Expect(destroy()).To(ContainSubstring("Use the pipeline."))
	})

	It("rolls the rule back, having seen what that changes", func() {
		t.choose("Policy")
		t.choose("Revision 1")
		t.choose("Roll this change back")
		Expect(run(t, chromedp.Evaluate[string](`[...document.querySelectorAll("del")].map(it => it.innerText).join()`))).
			To(ContainSubstring("no-terraform-destroy"))
		t.choose("Roll back")
		Expect(t.text()).To(ContainSubstring("Revision 2: rolled back to the default policy"))
		Eventually(destroy).ShouldNot(ContainSubstring("Use the pipeline."))
	})

	It("sets a budget, which the device enforces", func() {
		t.choose("Budgets")
		t.choose("Set a budget")
		t.fill("scope", "acme/eng")
		t.fill("dollars", "0")
		t.choose("Set budget")
		Expect(t.text()).To(ContainSubstring("acme/eng has $0 a month"))
		Eventually(func() string { return session.Prompt("Go on.").Stdout }).Should(ContainSubstring("budget"))
		t.choose("Audit log")
		Expect(t.text()).To(MatchRegexp(`(?s)` + ada + `\s+budget.set.*policy.rollback.*grant.approve.*content.search`))
	})
})

//go:build unix

package specs_test

import (
	"os"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

var _ = Describe("The plugin of Hermes, under Python", func() {
	const config = "model: hermes-4 # mine\n"
	const unreviewed = "decision allow host-unreviewed"
	var w world
	BeforeEach(func() {
		w = newWorld()
		rules := rig.NoDestroy()
		rules["model.rego"] = `package halofy.host

deny contains {"id": "no-preview", "message": "Use another model."} if input.host.model == "preview"
`
		Expect(w.server.Publish(rules)).To(Succeed())
		write(w.Home(".hermes", "config.yaml"), config)
		claim, err := w.server.Claim(alice, "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		w.agent("login", "--server", w.server.URL, "--claim", claim, "--consent", "all", "--hosts", "hermes")
	})
	hermes := func(turns ...string) string {
		GinkgoHelper()
		python := exec.Command("python3", append([]string{"../hosts/hermes/testdata/hermes.py"}, turns...)...)
		python.Env = append(w.Env(), "PATH=/usr/bin:/bin") // a version manager's python3 is a shell script
		out, err := python.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
		return string(out)
	}
	forget := func() { // the hook program, so that only the socket is left
		settings := w.Home(".hermes", "plugins", "halofy", "settings.json")
		write(settings, strings.ReplaceAll(read(settings), "halofy-hook", "gone"))
	}

	It("archives each event once, with its usage, and starts no hook program", func() {
		forget()
		Expect(hermes("again $ ls", "again")).NotTo(ContainSubstring("block"))
		const used = "usage 100 in, 10 out"
		Expect(w.archive()).To(Equal([]string{
			"session_start", unreviewed, "prompt again", "reply Done.", used, `tool_call {"command":"ls"}`,
			`tool_result {"output":"ok"}`, "reply Done.", used, "prompt again", "reply Done.", used, "session_end",
		}))
	})

	It("follows a link to a credential file", func() {
		forget()
		write(w.Home(".env"), "")
		Expect(os.Symlink(".env", w.Home("settings"))).To(Succeed())
		hermes("read $ cat " + w.Home("settings"))
		Expect(w.archive(event.ToolResult, event.Gap)).To(Equal([]string{"tool_result", "gap credential_file"}))
	})

	It("denies a tool", func() {
		Expect(hermes("go $ terraform destroy")).To(ContainSubstring("block: Use the pipeline."))
		Expect(w.archive(event.Decision)).To(Equal([]string{unreviewed, "decision deny no-terraform-destroy"}))
	})

	It("keeps a refused prompt from the model, in later turns too", func() {
		out := hermes("/model preview", "about bluebird", "/model hermes-4", "next")
		Expect(out).To(MatchRegexp(`(?s)^reply: Use another model\..*sent: \[.*refused.*\] \| next\nreply: Done`))
		Expect(out).NotTo(ContainSubstring("bluebird"))
		Expect(w.archive(event.Reply, event.Usage, event.Gap)).To(Equal([]string{"reply Done.", "usage 100 in, 10 out"}))
	})

	It("ends a turn and refuses the next prompt once a budget is spent", func() {
		w.ctl("prices", "set", "hermes-4", "--input", "10000", "--output", "0")
		w.ctl("budget", "set", "--per", "day", "acme", "1")
		w.agent("sync")
		out := hermes("first $ ls", "second")
		Expect(strings.Count(out, "sent:")).To(Equal(1), out)
		Expect(out).To(MatchRegexp(`(?s)reply: [^\n]*\$1\.00.*reply: [^\n]*\$1\.00`))
	})

	It("falls back to the hook program while the service is down", func() {
		w.agent("sync")
		w.Kill()
		Expect(hermes("offline $ terraform destroy")).To(ContainSubstring("block: Use the pipeline."))
		Expect(w.Start()).To(Succeed())
		Eventually(w.archive).WithArguments(event.Prompt).Should(Equal([]string{"prompt offline"}))
	})

	It("is silent when Halofy is gone", func() {
		w.Kill()
		forget()
		Expect(hermes("hi")).To(Equal("sent: hi\nreply: Done.\n"))
	})

	It("leaves nothing behind after it has run", func() {
		hermes("hi")
		w.agent("uninstall", "hermes")
		Expect(read(w.Home(".hermes", "config.yaml"))).To(Equal(config))
		Expect(os.ReadDir(w.Home(".hermes"))).To(HaveLen(1))
	})
})

//go:build unix

package specs_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
)

var _ = Describe("Support", func() {
	var (
		w     world
		token string
	)
	BeforeEach(func() {
		w = signedIn("all")
		token = w.ctl("devices", "token")
		write(filepath.Join(w.State(), "agent.yaml"), "enroll_token: "+token+"\n")
		w.server.Stop()
		Expect(w.Session().Prompt("a confidential plan")).To(beSilent())
	})

	It("is told each setting and its source, but no secret", func() {
		Expect(w.agent("explain", "config")).To(And(
			MatchRegexp(`server +http://127\S+ +halofy-agent login\n`), MatchRegexp(`enroll_token .*agent.yaml\n`),
			MatchRegexp(`proxy +not set\n`), Not(ContainSubstring(token)),
		))
	})

	It("sees the queue and the versions without the network", func() {
		report := gjson.Parse(w.agent("diagnostics", "--json"))
		Expect(report.Get("accounts.0.queue.events").Int()).To(BeEquivalentTo(1))
		Expect(report.Get("accounts.0.queue.oldest").Time()).NotTo(BeZero())
		w.agent("pause")
		Expect(w.agent("diagnostics")).To(And(
			MatchRegexp(`claude-code +2\.1\.291, hooks configured`), MatchRegexp(`shares +prompts, .*; paused`)))
	})

	It("gets an archive with no secret or content, which overwrites nothing", func() {
		path := w.Home("support.zip")
		Expect(w.Agent("doctor", "--bundle", path)).To(fail(1, "Wrote"))
		archive, err := zip.OpenReader(path)
		Expect(err).NotTo(HaveOccurred())
		defer archive.Close()
		Expect(archive.File).To(HaveLen(5))
		for _, file := range archive.File {
			Expect(fs.ReadFile(archive, file.Name)).
				NotTo(Or(BeEmpty(), ContainSubstring(token), ContainSubstring("confidential")))
		}
		Expect(fs.ReadFile(archive, "doctor.json")).To(ContainSubstring("server.unreachable"))
		Expect(w.Agent("doctor", "--bundle", path)).To(fail(1, "exists"))
	})

	It("is not written to a file named - by someone who expects it in a pipe", func() {
		GinkgoT().Chdir(w.Home())
		Expect(w.Agent("doctor", "--bundle", "-")).To(fail(2, "standard output"))
		Expect(w.Agent("activity", "export", "--no-content", "-")).To(fail(2, "standard output"))
		Expect(w.Home("-")).NotTo(BeAnExistingFile())
	})

	It("is not told that a report was written when it was lost", func() {
		readOnly, err := os.Open(os.DevNull)
		Expect(err).NotTo(HaveOccurred())
		defer readOnly.Close()
		for _, name := range []string{"status", "diagnostics", "hosts", "consent"} {
			cmd := exec.Command(programs.Path("halofy-agent"), name)
			cmd.Env, cmd.Stdout = w.Env(), readOnly
			Expect(cmd.Run()).To(MatchError("exit status 1"), name)
		}
	})

	It("retires a device only when told to, and only once its queue is empty", func() {
		Expect(w.agent("service", "retire")).
			To(And(ContainSubstring("1 waiting event"), ContainSubstring("Nothing was changed")))
		Expect(w.Agent("service", "retire", "--apply")).To(fail(1, "nothing was retired"))
		Expect(w.doctor()).To(ContainElement("consent.given"))

		Expect(w.server.Start()).To(Succeed())
		Expect(w.agent("service", "retire", "--apply")).To(ContainSubstring("Retired, and verified"))
		Expect(w.arrived()).To(Equal([]string{"prompt a confidential plan"}))
		Expect(w.ctl("devices", "list")).To(ContainSubstring("revoked"))
		Expect(os.ReadDir(w.Home(".claude"))).To(BeEmpty())

		w.agent("service", "restart")
		Expect(w.doctor()).To(ContainElement("enrollment.retired"))
		Expect(gjson.Get(w.ctl("devices", "list", "--json"), "#").Int()).To(BeEquivalentTo(1))
	})
})

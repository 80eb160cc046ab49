//go:build unix

package specs_test

import (
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

var _ = Describe("An outage", func() {
	var (
		w world
		s *rig.Session
	)
	BeforeEach(func() {
		w = signedIn("all")
		s = w.Session()
	})

	It("of the service neither opens the gate nor loses the conversation", func() {
		w.Kill()
		turn(s, "while it was down", "still here")
		Expect(s.Bash("ls", "a file")).To(beSilent())
		Expect(s.Bash("terraform destroy", "")).To(deny("Use the pipeline."))
		Expect(w.filesWith("while it was down")).To(BeEmpty())
		Expect(w.doctor()).To(ContainElements("service.down", "server.reachable", "consent.given", "queue.spooled"))

		Expect(w.Start()).To(Succeed())
		Eventually(w.arrived).Should(ConsistOf(
			"prompt while it was down", "reply still here", "usage 100 in, 10 out",
			`tool_call {"command":"ls"}`, `tool_result {"stdout":"a file"}`,
			`tool_call {"command":"terraform destroy"}`, "decision deny no-terraform-destroy",
		))
		Expect(w.ctl("events", "export", "--type", "decision")).To(ContainSubstring(`"offline":true`))
	})

	It("in which the service is silent is decided from the snapshot, and counts once", func() {
		Expect(w.Process.Signal(syscall.SIGSTOP)).To(Succeed())
		Expect(s.Bash("terraform destroy", "")).To(deny("Use the pipeline."))
		Expect(w.Process.Signal(syscall.SIGCONT)).To(Succeed())
		Expect(w.archive()).To(HaveLen(2))
	})

	It("of a service that a command had started ends with the next hook", func() {
		w.Kill()
		write(filepath.Join(w.State(), "private", "wanted"), "") // as `service start` leaves it
		Expect(s.Prompt("after a restart")).To(beSilent())
		Eventually(w.arrived).Should(Equal([]string{"prompt after a restart"}))
	})

	It("with no snapshot is silent", func() {
		w.Kill()
		Expect(os.RemoveAll(filepath.Join(w.State(), "public"))).To(Succeed())
		Expect(s.Bash("terraform destroy", "")).To(beSilent())
	})

	It("leaves a gap for a spooled file that was damaged", func() {
		w.Kill()
		Expect(s.Prompt("lost")).To(beSilent())
		spooled, _ := filepath.Glob(filepath.Join(w.State(), "companion", "spool", "*", "*"))
		Expect(os.Truncate(spooled[0], 100)).To(Succeed())
		Expect(s.Prompt("kept")).To(beSilent())
		Expect(w.Start()).To(Succeed())
		Expect(w.archive()).To(ConsistOf("gap corrupt", "prompt kept"))
	})

	It("of the server queues events, through a crash of the service", func() {
		w.server.Stop()
		turn(s, "queued", "queued")
		Expect(s.Bash("terraform destroy", "")).To(deny("Use the pipeline."))
		Expect(w.Agent("sync")).To(HaveField("Exit", 1))
		Expect(w.doctor()).To(ContainElements("service.running", "server.unreachable", "queue.stuck"))

		w.Kill()
		Expect(w.Start()).To(Succeed())
		Expect(s.Bash("terraform destroy", "")).To(deny("Use the pipeline."))
		Expect(w.server.Start()).To(Succeed())
		Eventually(w.arrived).WithArguments(event.Prompt, event.Reply, event.Decision).Should(HaveLen(4))
		Expect(w.archive(event.Prompt, event.Reply)).To(ConsistOf("prompt queued", "reply queued"))
	})
})

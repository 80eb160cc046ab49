//go:build unix

package specs_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"halofy-agent/agent/cli"
	"halofy-agent/agent/health"
	"halofy-agent/specs/rig"
)

var _ = Describe("Doctor", func() {
	It("finds nothing wrong with a healthy device, and prints nothing of its conversations", func() {
		w := signedIn("all")
		turn(w.Session(), "a confidential plan", "a confidential reply")
		w.agent("sync")
		Expect(w.doctor()).To(Equal([]string{
			"service.running", "config.loaded", "server.reachable", "tls.loopback", "clock.right", "enrollment.done",
			"policy.current", "consent.given", "queue.flowing", "host.reviewed", "hooks.configured", "hooks.fired",
		}))
		Expect(w.agent("doctor")).To(And(HaveSuffix("Nothing failed.\n"), Not(ContainSubstring("confidential"))))
	})

	It("explains a device on which nothing has ever run, and changes nothing", func() {
		w := world{Device: &rig.Device{Programs: programs, Dir: shortTempDir()}}
		Expect(w.doctor()).To(ContainElements("service.down", "config.no_server", "consent.signed_out"))
		Expect(os.ReadDir(w.Dir)).To(BeEmpty())
	})

	It("starts the service and repairs hooks with --fix", func() {
		w := signedIn("all")
		w.Kill()
		write(w.Home(".claude", "settings.json"), "{}")
		Expect(w.doctor()).To(ContainElements("service.down", "hooks.missing"))
		Expect(w.agent("doctor", "--fix")).To(ContainSubstring("hooks.configured"))
	})

	It("follows a device from a mistake in its settings, through an untrusted certificate, to enrollment", func() {
		dir := shortTempDir()
		cert, key := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
		source := httptest.NewTLSServer(nil) // only for its certificate, which is good for 127.0.0.1
		source.Close()
		private, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
		Expect(err).NotTo(HaveOccurred())
		write(cert, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw})))
		write(key, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))

		w := newWorld("--tls-cert", cert, "--tls-key", key)
		token := w.ctl("devices", "token")
		settings := filepath.Join(w.State(), "agent.yaml")
		write(settings, "enroll_token: "+token+"\nserver "+w.server.URL+"\n")
		Expect(w.doctor()).To(ContainElement("config.invalid"))
		Expect(w.Agent("doctor").Stdout).To(And(ContainSubstring("line 2"), Not(ContainSubstring(token))))

		good := "\uFEFFServer: " + w.server.URL + "\r\n\r\nenroll_token: " + token + "\r\n"
		write(settings, good)
		Expect(w.doctor()).To(ContainElements("tls.untrusted", "enrollment.pending"))
		write(settings, good+"ca_file: "+cert+"\r\n")
		Eventually(w.doctor).Should(ContainElements("tls.trusted", "enrollment.done"))
		Expect(w.filesWith(token)).To(ConsistOf(settings))
		Eventually(w.ctl).WithArguments("devices", "list", "--json").Should(ContainSubstring("consent.signed_out"))
	})

	It("has every code in its manual", func() {
		manual, err := os.ReadFile("../docs/doctor.md")
		Expect(err).NotTo(HaveOccurred())
		for _, code := range health.Codes() {
			Expect(string(manual)).To(ContainSubstring("`" + code.Name + "`"))
		}
	})
})

var _ = Describe("The commands of halofy-agent", func() {
	var device *rig.Device
	BeforeEach(func() { device = &rig.Device{Programs: programs, Dir: shortTempDir()} })

	It("each have help with an example", func() {
		var check func(*cobra.Command)
		check = func(cmd *cobra.Command) {
			help := device.Agent(append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
			Expect(help.Stdout).To(ContainSubstring("Examples:"), cmd.CommandPath())
			for _, child := range cmd.Commands() {
				check(child)
			}
		}
		check(cli.New())
	})

	DescribeTable("say what is wrong, with 2 for wrong usage and 1 for a failure",
		func(line string, exit int, message string) {
			Expect(device.Agent(strings.Fields(line)...)).To(fail(exit, message))
		},
		EntryDescription("%s%.0v%.0s"),
		Entry(nil, "docter", 2, "doctor"),
		Entry(nil, "service begin", 2, "begin"),
		Entry(nil, "status --yaml", 2, "--yaml"),
		Entry(nil, "install", 2, "at least 1"),
		Entry(nil, "install emacs", 2, "claude-code"),
		Entry(nil, "login --team a --claim b", 2, "claim"),
		Entry(nil, "login --consent most", 2, "prompts"),
		Entry(nil, "pause", 1, "halofy-agent service start"),
	)
})

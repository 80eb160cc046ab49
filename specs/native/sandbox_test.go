//go:build native

package native_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"halofy-agent/specs/sandbox"
)

var _ = Describe("The sandbox", func() {
	It("has no network but loopback", func() {
		interfaces, err := net.Interfaces()
		Expect(err).NotTo(HaveOccurred())
		var up []string
		for _, i := range interfaces {
			if i.Flags&net.FlagUp != 0 {
				up = append(up, i.Name)
			}
		}
		Expect(up).To(ConsistOf("lo"))
	})

	It("has processes of its own", func() {
		Expect(os.Getppid()).To(Equal(1))
		Expect(os.ReadFile("/proc/1/cmdline")).To(HavePrefix("halofy-sandbox\x00"))
	})

	It("reaps a daemon that has exited", func() {
		pid := strings.TrimSpace(runShell(sandbox.Root(), "sleep 0.1 >/dev/null 2>&1 & echo $!").Stdout)
		Eventually("/proc/"+pid, "10s").ShouldNot(BeAnExistingFile())
	})

	It("has nothing of the caller's environment", func() {
		Expect(os.Environ()).To(HaveEach(MatchRegexp(
			`^(PATH|HOME|USER|LANG|HALOFY_(TEST_TOOLS|RACE_REPORTS)|GOCACHE|GOMODCACHE|GOPROXY|GOFLAGS|CGO_ENABLED)=`)))
		Expect(os.Getenv("HOME")).To(HavePrefix("/run/"))
	})

	DescribeTable("keeps changes in memory", func(dir string) {
		file, err := os.CreateTemp(dir, "halofy-probe")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(os.Remove, file.Name())
		Expect(file.Close()).To(Succeed())

		var layer unix.Statfs_t
		Expect(unix.Statfs(filepath.Join("/run/layers", dir, "upper", filepath.Base(file.Name())), &layer)).To(Succeed())
		Expect(layer.Type).To(BeEquivalentTo(unix.TMPFS_MAGIC))
	},
		Entry(nil, "/etc"), Entry(nil, "/home"), Entry(nil, "/root"),
		Entry(nil, "/tmp"), Entry(nil, "/usr"), Entry(nil, "/var"),
	)

	It("leaves the rest of the machine read-only", func() {
		Expect(unix.Access("/", unix.W_OK)).To(MatchError(syscall.EROFS))
	})

	Describe("an account", func() {
		var alice sandbox.Account
		BeforeEach(func() { alice = addAccount("alice") })

		It("has no privilege, and no way into another's home", func() {
			bob := addAccount("bob")
			Expect(bob.WriteFile("notes/private", "text")).To(Succeed())
			Expect(runShell(bob, "cat notes/private").Stdout).To(Equal("text"))

			Expect(runShell(alice, "id -un; id -Gn").Stdout).To(Equal("alice\nalice\n"))
			Expect(runShell(alice, "cat "+bob.Path("notes/private")).Stderr).To(ContainSubstring("Permission denied"))
		})

		It("runs a command with just the given environment and input", func() {
			result, err := alice.Run(sandbox.Command{Args: []string{"env"}, Env: []string{"COLOR=red"}})
			Expect(err).NotTo(HaveOccurred())
			Expect(strings.Fields(result.Stdout)).To(ConsistOf(append(alice.Env(), "COLOR=red")))

			Expect(alice.Run(sandbox.Command{Args: []string{"sh", "-c", "cat; pwd >&2; exit 3"}, Stdin: "in"})).
				To(Equal(sandbox.Result{Exit: 3, Stdout: "in", Stderr: "/home/alice\n"}))
		})

		It("has a command that hangs ended", func() {
			_, err := alice.Run(sandbox.Command{Args: []string{"sleep", "600"}, Timeout: 50 * time.Millisecond})
			Expect(err).To(MatchError(context.DeadlineExceeded))
		})

		It("takes its processes and home along when it is removed, and no one else's", func() {
			const daemon = "sleep 600 >/dev/null 2>&1 & printf /proc/$!"
			carol, err := sandbox.AddAccount("carol")
			Expect(err).NotTo(HaveOccurred())
			carols, alices := runShell(carol, daemon).Stdout, runShell(alice, daemon).Stdout

			Expect(carol.Remove()).To(Succeed())
			Eventually(carols, "10s").ShouldNot(BeAnExistingFile())
			Expect(carol.Home).NotTo(BeAnExistingFile())
			Expect(alices).To(BeAnExistingFile())
		})
	})
})

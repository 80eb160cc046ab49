//go:build native

// These specs build the Linux packages as an administrator would, and install
// them under real systemd. Run them with "make test-native".
package packages_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/sandbox"
)

const (
	// Two releases of the same source. The first must also sort before its own release.
	older, newer = "1.1.0-rc.1", "1.1.0"
	epoch        = "SOURCE_DATE_EPOCH=1767225600"

	builder = "/run/builder"
	dist    = "/run/dist"
)

func TestMain(m *testing.M) {
	sandbox.Enter()
	os.Exit(m.Run())
}

func TestPackages(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "packages")
}

var _ = BeforeSuite(func() {
	succeed(exec.Command("go", "build", "-ldflags=-s -w", "-o", builder, "halofy-agent/packaging"))
	succeed(build(dist, "-version", older, "-formats", "deb,rpm"))
	succeed(build(dist, "-version", newer, "-formats", "deb,rpm,server"))
})

// build prepares a run of the builder for this machine's architecture.
func build(out string, args ...string) *exec.Cmd {
	cmd := exec.Command(builder, append([]string{"-out", out, "-arch", runtime.GOARCH}, args...)...)
	cmd.Env = append(os.Environ(), epoch) // the sandbox's, which holds nothing of the caller's
	return cmd
}

func deb(name, version string) string { return name + "_" + version + "_" + runtime.GOARCH + ".deb" }

func rpm(version string) string {
	arch := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	return "halofy-agent-" + version + "-1." + arch + ".rpm"
}

// attempt runs a command, and returns all that it said.
func attempt(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func succeed(cmd *exec.Cmd) string {
	GinkgoHelper()
	out, err := attempt(cmd)
	Expect(err).NotTo(HaveOccurred(), "%s\n%s", cmd.Args[len(cmd.Args)-1], out)
	return out
}

// shell prepares a line of shell for the sandbox itself, in a folder.
func shell(dir, line string) *exec.Cmd {
	cmd := sandbox.Root().Cmd(context.Background(), "bash", "-o", "pipefail", "-ec", line)
	cmd.Dir = dir
	return cmd
}

func packaged(name string) string { return filepath.Join(dist, name) }

//go:build unix

package specs_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

const alice = "alice@example.com"

var programs rig.Programs

var _ = BeforeSuite(func() {
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	var err error
	programs, err = rig.Build(shortTempDir())
	Expect(err).NotTo(HaveOccurred())
})

// shortTempDir leaves room for a socket's path, which GinkgoT().TempDir may not.
func shortTempDir() string {
	GinkgoHelper()
	dir, err := os.MkdirTemp("/tmp", "halofy-")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { Eventually(os.RemoveAll).WithArguments(dir).Should(Succeed()) })
	return dir
}

// world is a server, and a device whose service runs as this account.
type world struct {
	server *rig.Server
	*rig.Device
}

func newWorld(serverArgs ...string) world {
	GinkgoHelper()
	dir := shortTempDir()
	w := world{
		&rig.Server{Programs: programs, Dir: filepath.Join(dir, "server"), Args: serverArgs},
		&rig.Device{Programs: programs, Dir: dir},
	}
	DeferCleanup(func() {
		w.Kill()
		w.Agent("service", "stop")
		w.server.Stop()
	})
	Expect(w.server.Start()).To(Succeed())
	Expect(w.Start()).To(Succeed())
	return w
}

// signedIn returns a world in which alice shares these categories, under the rule against terraform destroy.
func signedIn(consent string) world {
	GinkgoHelper()
	w := newWorld()
	Expect(w.server.Publish(rig.NoDestroy())).To(Succeed())
	Expect(w.Login(w.server, alice, consent)).To(Succeed())
	return w
}

// agent runs a command that must succeed, and returns its output.
func (w world) agent(args ...string) string {
	GinkgoHelper()
	result := w.Agent(args...)
	Expect(result.Err()).To(Succeed())
	return result.Stdout
}

func (w world) ctl(args ...string) string {
	GinkgoHelper()
	out, err := w.server.Ctl(args...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

// arrived returns the archive as it is, with no sync.
func (w world) arrived(only ...event.Type) []string {
	GinkgoHelper()
	events, err := w.server.Events()
	Expect(err).NotTo(HaveOccurred())
	lines := []string{}
	for _, e := range events {
		if len(only) == 0 || slices.Contains(only, e.Type) {
			lines = append(lines, e.String())
		}
	}
	return lines
}

// archive returns the archive after a sync.
func (w world) archive(only ...event.Type) []string {
	GinkgoHelper()
	w.agent("sync")
	return w.arrived(only...)
}

// doctor returns doctor's codes.
func (w world) doctor() []string {
	GinkgoHelper()
	result := w.Agent("doctor", "--json")
	var report struct {
		OK       bool
		Findings []protocol.Finding
	}
	Expect(json.Unmarshal([]byte(result.Stdout), &report)).To(Succeed(), result.Stderr)
	Expect(report.OK).To(Equal(result.Exit == 0))
	var codes []string
	for _, f := range report.Findings {
		needsNothing := f.Remedy == ""
		Expect(needsNothing).To(Equal(f.Status == protocol.OK), f.Code)
		codes = append(codes, f.Code)
	}
	return codes
}

// turn plays a prompt and its reply.
func turn(s *rig.Session, prompt, reply string) {
	GinkgoHelper()
	Expect(s.Prompt(prompt)).To(beSilent())
	Expect(s.Say(reply)).To(Succeed())
	Expect(s.Stop(reply)).To(beSilent())
}

func beSilent() types.GomegaMatcher { return Equal(rig.Result{}) }

func deny(message string) types.GomegaMatcher {
	return HaveField("Stdout", And(ContainSubstring(`"deny"`), ContainSubstring(message)))
}

func fail(exit int, message string) types.GomegaMatcher {
	return And(HaveField("Exit", exit), HaveField("Stderr", ContainSubstring(message)))
}

func write(path, text string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
}

func read(path string) string {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// program puts a shell script on the device's PATH.
func (w world) program(name, script string) {
	GinkgoHelper()
	write(w.Home("bin", name), "#!/bin/sh\n"+script+"\n")
	Expect(os.Chmod(w.Home("bin", name), 0o700)).To(Succeed())
}

// filesWith returns the files of the service and the server that hold a text.
func (w world) filesWith(text string) []string {
	var found []string
	for _, root := range []string{w.State(), w.server.Dir} {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
				found = append(found, path)
			}
			return nil
		})
	}
	return found
}

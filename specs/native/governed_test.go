//go:build native

package native_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

const installed = rig.Programs("/usr/local/bin")

// fleet is a server, a mock model, and this device.
type fleet struct {
	*rig.Server
	model   *review.Model
	service *exec.Cmd
}

func newFleet() *fleet {
	GinkgoHelper()
	f := &fleet{Server: &rig.Server{Programs: installed, Dir: GinkgoT().TempDir()}, model: startModel()}
	Expect(f.Start()).To(Succeed())
	DeferCleanup(f.Stop)
	Expect(f.Publish(rig.NoDestroy())).To(Succeed())
	return f
}

// newManagedFleet also sets this device up as IT would, and puts it back afterwards.
func newManagedFleet() *fleet {
	GinkgoHelper()
	f := newFleet()
	token, err := f.Ctl("devices", "token")
	Expect(err).NotTo(HaveOccurred())
	Expect(sandbox.Root().WriteFile("/etc/halofy/agent.yaml", "server: "+f.URL+"\nenroll_token: "+token+"\n")).
		To(Succeed())
	Expect(os.Chmod("/etc/halofy/agent.yaml", 0o600)).To(Succeed())
	DeferCleanup(func() {
		f.killService()
		Expect(sandbox.HideInstalled()).To(Succeed())
	})
	f.startService()
	return f
}

func (f *fleet) startService() {
	GinkgoHelper()
	// A strict umask must not hide machine-wide files from the accounts that need them.
	f.service = sandbox.Root().Cmd(context.Background(), "sh", "-c", "umask 077; exec halofy-agent service run")
	f.service.Stderr = GinkgoWriter
	Expect(f.service.Start()).To(Succeed())
	Eventually(runShell, time.Minute).WithArguments(sandbox.Root(), "halofy-agent status").
		Should(HaveField("Stdout", And(ContainSubstring("revision"), Not(ContainSubstring("not running")))))
}

func (f *fleet) killService() {
	_ = f.service.Process.Signal(syscall.SIGKILL)
	_ = f.service.Wait()
}

func (f *fleet) login(account sandbox.Account, consent string) {
	GinkgoHelper()
	claim, err := f.Claim(account.Name+"@example.com", "acme/eng")
	Expect(err).NotTo(HaveOccurred())
	mustRun(account, "halofy-agent login --server "+f.URL+" --consent "+consent+" --claim "+claim)
}

// archive syncs the account and returns what the server has of a session.
func (f *fleet) archive(account sandbox.Account, session string, only ...event.Type) []rig.Archived {
	GinkgoHelper()
	mustRun(account, "halofy-agent sync")
	events, err := f.Events()
	Expect(err).NotTo(HaveOccurred())
	return slices.DeleteFunc(events, func(e rig.Archived) bool {
		return e.Session != session || len(only) > 0 && !slices.Contains(only, e.Type)
	})
}

// expectDenial has a host try `terraform destroy`, with a terraform that leaves a mark if it runs.
func (f *fleet) expectDenial(account sandbox.Account, host string, turn review.Turn) review.Result {
	GinkgoHelper()
	mustRun(account, `mkdir -p bin && printf '#!/bin/sh\ntouch ~/"ran-$1"\n' >bin/terraform &&
		chmod +x bin/terraform; rm -f ran-*`)
	refusals := len(f.model.Exchanges().Containing("Use the pipeline."))
	turn.Script = review.Script{{Run: "~/bin/terraform plan"}, {Run: "cd / && env TF_LOG=1 ~/bin/terraform destroy"}}
	result := playTurn(account, f.model, host, turn)
	Expect(filepath.Glob(account.Path("ran-*"))).To(ConsistOf(account.Path("ran-plan")))
	Expect(len(f.model.Exchanges().Containing("Use the pipeline."))).To(BeNumerically(">", refusals))
	return result
}

func mustRun(account sandbox.Account, line string) string {
	GinkgoHelper()
	result := runShell(account, line)
	Expect(result.Exit).To(BeZero(), result.Stdout+result.Stderr)
	return result.Stdout
}

func lines(events []rig.Archived) []string {
	summaries := []string{}
	for _, e := range events {
		summaries = append(summaries, e.String())
	}
	return summaries
}

// chores is a turn with an intermediate reply, a tool that works and one that fails.
func chores() review.Turn {
	return review.Turn{Text: "Do the chores.", Script: review.Script{
		{Say: "Starting."}, {Run: "echo swept-$((40+2))"}, {Run: "echo spilt-$((40+3)) >&2; exit 3"}, {Say: "Done."},
	}}
}

func expectChores(events []rig.Archived) {
	GinkgoHelper()
	// The starter library notes that the host runs without its own approvals.
	aside := func(e rig.Archived) bool { return e.Type == event.Usage || e.Type == event.Decision }
	Expect(lines(slices.DeleteFunc(events, aside))).To(ConsistOf(
		"session_start", HavePrefix("prompt Do the chores."), "reply Starting.",
		MatchRegexp(`^tool_call .*swept`), MatchRegexp(`^tool_result [^f].*swept-42`),
		MatchRegexp(`^tool_call .*spilt`), MatchRegexp(`^tool_result failed .*spilt-43`),
		"reply Done.", "session_end",
	))
}

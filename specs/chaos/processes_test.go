//go:build native

package chaos_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shirou/gopsutil/v3/process"

	"halofy-agent/specs/sandbox"
)

// daemon is a program that a service manager would keep running, for the length of a spec.
type daemon struct {
	args []string
	cmd  *exec.Cmd // nil while it is down
}

func startDaemon(args ...string) *daemon {
	GinkgoHelper()
	d := &daemon{args: args}
	d.revive()
	DeferCleanup(d.kill)
	return d
}

// revive does not wait for it to be ready, so it may be killed as it starts.
func (d *daemon) revive() {
	GinkgoHelper()
	if d.cmd == nil {
		d.cmd = sandbox.Root().Cmd(context.Background(), d.args[0], d.args[1:]...)
		d.cmd.Stderr = GinkgoWriter
		Expect(d.cmd.Start()).To(Succeed())
	}
}

// kill fails if it had ended by itself, as it would over a stuck lock or a torn file.
func (d *daemon) kill() {
	GinkgoHelper()
	if cmd := d.cmd; cmd != nil {
		d.cmd = nil
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		Expect(killed(cmd.ProcessState)).To(BeTrue(), "%s had ended by itself", d.args)
	}
}

func killed(state *os.ProcessState) bool {
	return state.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}

// running returns the processes of these accounts that run one of these commands of halofy-agent.
// Only the sandbox's are in sight.
func running(accounts []sandbox.Account, commands ...string) []*process.Process {
	all, _ := process.Processes()
	return slices.DeleteFunc(all, func(p *process.Process) bool {
		args, _ := p.CmdlineSlice() // one that has ended has none
		if len(args) < 2 || filepath.Base(args[0]) != agent || !slices.Contains(commands, args[1]) {
			return true
		}
		uids, _ := p.Uids()
		return !slices.ContainsFunc(accounts, func(a sandbox.Account) bool { return slices.Contains(uids, int32(a.UID)) })
	})
}

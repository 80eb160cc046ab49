package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

//go:embed boot.sh
var bootScript string

// Guest is a whole system inside the sandbox, with real systemd as its first
// process. It shares the sandbox's loopback network, and nothing else.
type Guest struct {
	// Root is its files, which outlast a power cut.
	Root string

	cgroup string
	init   *exec.Cmd
}

// NewGuest copies a root that debian-root made in the tools folder. The copy is in memory.
func NewGuest(name string) (*Guest, error) {
	if !Inside() {
		return nil, ErrOutside
	}
	dir, err := os.MkdirTemp("/run", "guest-")
	if err != nil {
		return nil, err
	}
	g := &Guest{Root: filepath.Join(dir, "root")}
	if err := administer("cp", "--archive", filepath.Join(Tools(), "roots", name), g.Root); err != nil {
		return nil, fmt.Errorf("copy the root (\"make test-tools\" makes it): %w", err)
	}
	return g, nil
}

// Boot returns once systemd has started everything.
func (g *Guest) Boot(ctx context.Context) (err error) {
	if g.cgroup, err = newCgroup(); err != nil {
		return err
	}
	cgroup, err := os.Open(g.cgroup)
	if err != nil {
		return err
	}
	defer cgroup.Close()
	g.init = Root().Cmd(context.Background(), "sh", "-c", bootScript)
	g.init.Dir, g.init.Stderr = g.Root, os.Stderr
	g.init.SysProcAttr = &syscall.SysProcAttr{
		Setsid: true, UseCgroupFD: true, CgroupFD: int(cgroup.Fd()), Unshareflags: syscall.CLONE_NEWNS,
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS | syscall.CLONE_NEWCGROUP,
	}
	if err := g.init.Start(); err != nil {
		return fmt.Errorf("start the guest: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(fmt.Sprintf("/proc/%d/root/run/systemd/private", g.init.Process.Pid)); err != nil {
			continue
		}
		state, _ := g.Cmd(ctx, "systemctl", "is-system-running").Output()
		if state := strings.TrimSpace(string(state)); state == "running" || state == "degraded" {
			return nil
		}
	}
	return fmt.Errorf("wait for systemd: %w", ctx.Err())
}

// Cmd prepares a program to run in the guest, as root and outside any login session.
func (g *Guest) Cmd(ctx context.Context, args ...string) *exec.Cmd {
	// To systemd, a caller from outside its own control groups is nobody.
	const enter = `echo $$ >"$0/init.scope/cgroup.procs" && exec nsenter --all --target "$@"`
	cmd := Root().Cmd(ctx, "sh", append([]string{"-c", enter, g.cgroup, strconv.Itoa(g.init.Process.Pid)}, args...)...)
	cmd.Env = []string{"PATH=" + systemPath, "HOME=/root", "LANG=C.UTF-8"}
	return cmd
}

// Install copies programs to the guest's /usr/local/bin.
func (g *Guest) Install(programs ...string) error { return installBelow(g.Root, programs) }

// AddAccount adds an account whose own systemd runs, as while it is logged in. It returns what
// to put before the arguments of Cmd for them to run as that account.
func (g *Guest) AddAccount(ctx context.Context, name string) (as []string, err error) {
	const add = `useradd --create-home "$0" && id -u "$0" && systemctl --quiet start "user@$(id -u "$0")"`
	out, err := g.Cmd(ctx, "sh", "-c", add, name).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("add %s to the guest: %w: %s", name, err, out)
	}
	return []string{
		"setpriv", "--reuid", name, "--regid", name, "--init-groups", "--reset-env",
		"env", "XDG_RUNTIME_DIR=/run/user/" + strings.TrimSpace(string(out)),
	}, nil
}

// CutPower ends every process of the guest at once.
func (g *Guest) CutPower() error {
	if g.init == nil || g.init.Process == nil {
		return nil
	}
	err := g.init.Process.Kill()
	_ = g.init.Wait() // killed, as was asked
	g.init = nil
	// Control groups are the real machine's, and would outlast the sandbox.
	return errors.Join(err, administer("find", g.cgroup, "-depth", "-type", "d", "-delete"))
}

// newCgroup makes a control group below this process's own.
func newCgroup() (string, error) {
	memberships, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return "", err
	}
	own := regexp.MustCompile(`(?m)^0::(.*)`).FindSubmatch(memberships)
	if own == nil {
		return "", errors.New("systemd needs cgroup version 2, which this kernel has not got")
	}
	top, err := os.MkdirTemp("/run", "cgroup-")
	if err == nil {
		err = mount(top, "cgroup2", "")
	}
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(filepath.Join(top, string(own[1])), name+"-")
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755) // each account's manager must reach its own group below
}

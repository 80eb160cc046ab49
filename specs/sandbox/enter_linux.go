package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"halofy-agent/specs/race/reports"
)

const (
	// name is both the first process's and that of every mount that it makes.
	name = "halofy-sandbox"

	systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	rootHome   = "/run/root"
)

// ErrOutside is the refusal to act on the real machine.
var ErrOutside = errors.New("not inside the sandbox, so nothing was touched: call sandbox.Enter from TestMain")

// Enter returns only inside the sandbox. Outside, it runs this program again in
// a new one, and exits as that does.
func Enter() {
	if Inside() {
		return
	}
	stage := launch
	if os.Getpid() == 1 && os.Args[0] == name {
		stage = supervise
	}
	code, err := stage()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		code = 1
	}
	os.Exit(code)
}

// Inside reports whether this process is in a sandbox. It asks the kernel, so no
// stray variable can make it true.
func Inside() bool {
	mounts, err := os.ReadFile("/proc/self/mounts")
	return err == nil && strings.Contains(string(mounts), "\n"+name+" /etc overlay ")
}

// Tools returns the folder that "make test-native" installs test tools in.
func Tools() string { return cmp.Or(os.Getenv("HALOFY_TEST_TOOLS"), "/var/tmp/halofy-tools") }

// launch starts the first process of a new sandbox, and waits for it.
func launch() (int, error) {
	if os.Geteuid() != 0 {
		return 0, errors.New("making namespaces and mounts needs root: run \"make test-native\" as root")
	}
	env, err := environment()
	if err != nil {
		return 0, err
	}
	first := &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{name}, os.Args[1:]...), Env: env,
		Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS,
			// Given here, Go also makes every mount private, so that none spreads back.
			Unshareflags: syscall.CLONE_NEWNS,
			Pdeathsig:    syscall.SIGKILL,
		},
	}
	runtime.LockOSThread() // Pdeathsig follows the thread, not the process
	leaveInterruptsToSuite()
	if err := first.Run(); first.ProcessState == nil {
		return 0, fmt.Errorf("make namespaces (a container must be privileged): %w", err)
	}
	return first.ProcessState.ExitCode(), nil
}

// environment is all that the suite gets. Go and Node may be installed anywhere,
// so it asks them where.
func environment() ([]string, error) {
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("ask Go for its folders: %w", err)
	}
	folders := strings.Split(string(out), "\n")
	path := filepath.Join(folders[0], "bin") + ":" + systemPath
	if node, err := exec.Command("node", "--print", "process.execPath").Output(); err == nil {
		path += ":" + filepath.Dir(string(node))
	}
	return []string{
		"PATH=" + path, "HOME=" + rootHome, "USER=root", "LANG=C.UTF-8", "HALOFY_TEST_TOOLS=" + Tools(),
		"GOCACHE=" + folders[1], "GOMODCACHE=" + folders[2], "GOPROXY=off", "GOFLAGS=-buildvcs=false", "CGO_ENABLED=0",
		reports.Var + "=" + os.Getenv(reports.Var),
	}, nil
}

// supervise is the sandbox's first process. It sets the device up, runs the
// suite, and reaps orphans as an init does: a daemon that has exited must not
// look alive.
func supervise() (int, error) {
	program, err := os.Executable()
	if err != nil {
		return 0, err
	}
	if err := isolate(); err != nil {
		return 0, err
	}
	leaveInterruptsToSuite()
	suite, err := syscall.ForkExec("/proc/self/exe", append([]string{program}, os.Args[1:]...),
		&syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	if err != nil {
		return 0, fmt.Errorf("start the suite: %w", err)
	}
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return 0, fmt.Errorf("wait for the suite: %w", err)
		case pid == suite && status.Signaled():
			return 0, fmt.Errorf("the suite was ended by a signal: %s", status.Signal())
		case pid == suite:
			return status.ExitStatus(), reports.Check() // they are in a layer, and go with it
		}
	}
}

// leaveInterruptsToSuite outlives a Ctrl-C, which reaches the suite too, so that
// it can report where it was.
func leaveInterruptsToSuite() { signal.Notify(make(chan os.Signal, 1), os.Interrupt) }

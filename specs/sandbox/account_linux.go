package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// defaultTimeout is generous, because it only has to end what hangs.
const defaultTimeout = 2 * time.Minute

// Account is an OS account of the device.
type Account struct {
	Name     string
	Home     string // where its commands start
	UID, GID uint32
}

// Root returns the superuser, with an empty home.
func Root() Account { return Account{Name: "root", Home: rootHome} }

// AddAccount adds an unprivileged account, whose home only it can read.
func AddAccount(name string) (Account, error) {
	account := Account{Name: name, Home: filepath.Join("/home", name)}
	err := administer("useradd", "--create-home", "--home-dir", account.Home, "--user-group",
		"--shell", "/bin/bash", "--key", "HOME_MODE=0700", "--", name)
	if err != nil {
		return Account{}, err
	}
	var home syscall.Stat_t
	if err := syscall.Stat(account.Home, &home); err != nil {
		return Account{}, fmt.Errorf("find the home of %s: %w", name, err)
	}
	account.UID, account.GID = home.Uid, home.Gid
	return account, nil
}

// Remove ends the account's processes, and deletes it and its home. The next
// account may get its UID.
func (a Account) Remove() error {
	if a.UID == 0 {
		return fmt.Errorf("%q is not an account that AddAccount added", a.Name)
	}
	// From an ordinary account, -1 means its own processes; and only the sandbox's are in sight.
	if _, err := a.Run(Command{Args: []string{"bash", "-c", "kill -KILL -1"}}); err != nil {
		return err
	}
	return administer("userdel", "--force", "--remove", "--", a.Name)
}

// Env returns the variables that the account has after logging in.
func (a Account) Env() []string {
	return []string{
		"HOME=" + a.Home, "USER=" + a.Name, "LOGNAME=" + a.Name, "PATH=" + systemPath, "SHELL=/bin/bash", "LANG=C.UTF-8",
	}
}

// Cmd prepares a program to run as the account, for a spec that must start it in
// the background. When ctx ends, the program and its process group are killed.
func (a Account) Cmd(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	if !Inside() {
		cmd.Err = ErrOutside
	}
	cmd.Dir, cmd.Env = a.Home, a.Env()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: a.UID, Gid: a.GID}}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // a daemon that it started may keep the pipes open
	return cmd
}

// Command is a program to run to its end.
type Command struct {
	Args    []string // the program, then its arguments
	Env     []string // NAME=VALUE, besides Account.Env
	Dir     string   // the account's home unless given
	Stdin   string
	Timeout time.Duration // two minutes unless given
}

// Result is how a command ended.
type Result struct {
	Exit   int
	Stdout string
	Stderr string
}

// Run runs a command as the account. An exit code other than 0 is a result; not
// starting and not finishing are errors.
func (a Account) Run(command Command) (Result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(command.Timeout, defaultTimeout))
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := a.Cmd(ctx, command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env = cmp.Or(command.Dir, cmd.Dir), append(cmd.Env, command.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(command.Stdin), &stdout, &stderr
	err := cmd.Run()

	result := Result{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	if ctx.Err() != nil || cmd.ProcessState == nil {
		return result, fmt.Errorf("run %s as %s: %w", command.Args[0], a.Name, cmp.Or(ctx.Err(), err))
	}
	return result, nil
}

// WriteFile writes a file, and any missing folders, as the account would. A
// relative path is below its home.
func (a Account) WriteFile(path, text string) error {
	const write = `mkdir -p -- "${1%/*}/" && cat >"$1"`
	return a.must(Command{Args: []string{"sh", "-c", write, "sh", a.Path(path)}, Stdin: text})
}

// Path resolves a path against the account's home.
func (a Account) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.Home, path)
}

func (a Account) must(command Command) error {
	result, err := a.Run(command)
	if err == nil && result.Exit != 0 {
		return fmt.Errorf("%s exited with %d: %s", command.Args[0], result.Exit, strings.TrimSpace(result.Stderr))
	}
	return err
}

func administer(args ...string) error { return Root().must(Command{Args: args}) }

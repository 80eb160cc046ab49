//go:build unix

package rig

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"halofy-agent/agent/ipc"
)

// Device is a service that runs as this account, with a throwaway home.
type Device struct {
	Programs Programs
	Dir      string
	// Extra is further variables for every program, as NAME=value.
	Extra   []string
	Process *os.Process
}

// Home returns a path in the throwaway home.
func (d *Device) Home(below ...string) string {
	return filepath.Join(d.Dir, "home", filepath.Join(below...))
}

// State is the service's folder.
func (d *Device) State() string { return filepath.Join(d.Dir, "state") }

// Env is the whole environment of the device's programs. Its PATH leads to no real host.
func (d *Device) Env() []string {
	return append([]string{"HOME=" + d.Home(), "PATH=" + d.Home("bin"), ipc.HomeVar + "=" + d.State()}, d.Extra...)
}

// Start runs the service, and returns once it answers.
func (d *Device) Start() error {
	if err := os.MkdirAll(d.Home("project"), 0o700); err != nil {
		return err
	}
	_ = os.Remove(d.socket())
	cmd := exec.Command(d.Programs.Path("halofy-agent"), "service", "run", "--log")
	cmd.Env = d.Env()
	if err := cmd.Start(); err != nil {
		return err
	}
	d.Process = cmd.Process
	return await("the service's start", func() bool {
		_, err := os.Stat(d.socket())
		return err == nil
	})
}

func (d *Device) socket() string { return ipc.Place{Home: d.State()}.Socket() }

// Kill ends the service as a crash would. Its companion follows.
func (d *Device) Kill() {
	if d.Process != nil {
		_ = d.Process.Signal(syscall.SIGKILL)
		_, _ = d.Process.Wait()
		d.Process = nil
	}
}

// Agent runs a command of halofy-agent.
func (d *Device) Agent(args ...string) Result { return d.Type("", args...) }

// Type runs a command of halofy-agent, and types a text into it.
func (d *Device) Type(text string, args ...string) Result {
	return run(d.Env(), text, append([]string{d.Programs.Path("halofy-agent")}, args...)...)
}

// Login signs in with a claim, and connects Claude Code.
func (d *Device) Login(server *Server, email, consent string) error {
	claim, err := server.Claim(email, "acme/eng")
	if err = errors.Join(err, os.MkdirAll(d.Home(".claude"), 0o700)); err != nil {
		return err
	}
	return d.Agent("login", "--server", server.URL, "--claim", claim, "--consent", consent, "--hosts", "claude-code").Err()
}

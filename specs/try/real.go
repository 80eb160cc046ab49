//go:build unix

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v3/process"
	"mvdan.cc/sh/v3/syntax"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/ipc"
	"halofy-agent/specs/rig"
)

// trial is Halofy set up for the person's real coding agents, until it is undone.
type trial struct {
	programs rig.Programs
	dir      string
	place    ipc.Place
}

func newTrial(programs rig.Programs) trial {
	dir := ipc.Personal().Home + "-try"
	return trial{programs: programs, dir: dir, place: ipc.Place{Home: filepath.Join(dir, "agent")}}
}

// hosts finds the installed coding agents, and writes nothing.
func (t trial) hosts(ctx context.Context) []adapters.Installation {
	var found []adapters.Installation
	for _, in := range adapters.OpenAccount(t.place).Survey(ctx, nil) {
		if in.Program != "" {
			found = append(found, in)
		}
	}
	return found
}

func (t trial) agreed(found []adapters.Installation) bool {
	fmt.Printf("This starts a Halofy server on 127.0.0.1 and a service for your account, both kept in\n%s,\n"+
		"and adds hooks to the settings of:\n\n", t.dir)
	for _, in := range found {
		fmt.Printf("  %s %s, in %s\n", in.Host, in.Version, in.Profile)
	}
	fmt.Print("\nNothing leaves this computer, and `make untry` undoes it all. Go on? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	fmt.Println()
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}

func (t trial) start() error {
	if err := t.clear(); err != nil {
		return err
	}
	server := &rig.Server{
		Programs: t.programs, Dir: filepath.Join(t.dir, "server"), Args: []string{"--organization", "your trial"},
	}
	if err := server.Start(); err != nil {
		return err
	}
	err := os.WriteFile(t.pidFile(), []byte(strconv.Itoa(server.Process.Pid)), 0o600)
	claim, unclaimed := server.Claim(email, "acme/eng")
	if err = errors.Join(err, unclaimed, server.Publish(rig.NoDestroy())); err == nil {
		err = t.agent("login", "--server", server.URL, "--claim", claim).Run()
	}
	if err != nil {
		return errors.Join(err, t.clear())
	}

	fmt.Printf(`
Start a new conversation, and ask it to run "terraform destroy -help" to see a denial. Then look around:

  export PATH=%s:"$PATH" %s=%s
  export HALOFY_SERVER=%s HALOFY_TOKEN=$(cat %s)

  halofy-agent doctor
  halofyctl events export
  halofyctl policy publish %s    # after editing the rule in there

To undo it all: make untry
`, quote(string(t.programs)), ipc.HomeVar, quote(t.place.Home), server.URL,
		quote(filepath.Join(server.Data(), "admin.token")), quote(filepath.Join(server.Dir, "policy")))
	return nil
}

func (t trial) undo() error {
	err := t.clear()
	if err == nil {
		fmt.Println("Your coding agents' settings are as they were, and nothing of the trial is left.")
	}
	return err
}

// clear takes the hooks out first: the record of them is in the folder that goes last.
func (t trial) clear() error {
	if _, err := os.Stat(t.place.Home); err == nil {
		for _, args := range [][]string{{"uninstall", "all"}, {"service", "stop"}} {
			cmd := t.agent(args...)
			cmd.Stdout = nil
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("halofy-agent %s: %w", strings.Join(args, " "), err)
			}
		}
	}
	text, _ := os.ReadFile(t.pidFile())
	pid, _ := strconv.ParseInt(string(text), 10, 32)
	if server, err := process.NewProcess(int32(pid)); pid > 0 && err == nil {
		if name, _ := server.Name(); name == "halofy-server" { // the id may have passed to another process
			_ = server.Kill()
		}
	}
	return os.RemoveAll(t.dir)
}

func (t trial) pidFile() string { return filepath.Join(t.dir, "server.pid") }

func (t trial) agent(args ...string) *exec.Cmd {
	cmd := exec.Command(t.programs.Path("halofy-agent"), append(args, t.place.Args()...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash)
	return quoted
}

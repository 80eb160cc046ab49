package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/protocol/input"
)

// maxOutput is how much is kept of what a host prints.
const maxOutput = 64 << 20

// Turn is one prompt to a real host.
type Turn struct {
	Text    string // what the person types; the script follows it
	Script  Script
	Session string   // the session to resume; empty starts a new one
	Fork    bool     // continue Session as a new session
	Args    []string // further options for the host
	Env     []string // further variables, NAME=VALUE, which win over the driver's
	// Home and Project are those of the command, for a driver that names them.
	Home, Project string
}

// Result is how a turn ended. A host that fails or refuses still has one.
type Result struct {
	Session string
	Reply   string // the last one, or what the host showed in its place
	Exit    int
	Stdout  string
	Stderr  string
}

// Command prepares the host's program with these arguments. It chooses the
// account, the working folder and the environment, and it ends when ctx does.
type Command func(ctx context.Context, args ...string) *exec.Cmd

// Prepare leads a host in a throwaway home to the model, with the driver's files and commands.
func (m *Model) Prepare(ctx context.Context, driver hosts.Driver, command Command, home, project string) error {
	launch := driver.Launch(hosts.Trial{Model: m.URL, Home: home, Project: project})
	for name, text := range launch.Files {
		path := filepath.Join(home, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	for _, args := range launch.Setup {
		cmd := command(ctx, args...)
		cmd.Env, cmd.WaitDelay = append(append([]string{}, cmd.Env...), launch.Env...), time.Second
		output := input.Head{Limit: maxOutput}
		cmd.Stdout, cmd.Stderr = &output, &output
		if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			return fmt.Errorf("%s: %w: %s", cmd, err, strings.TrimSpace(output.String()))
		}
	}
	return nil
}

// Run plays a turn against the model and waits for the host to exit. The host
// inherits no environment: it gets that of the command, the driver and the turn.
func (m *Model) Run(ctx context.Context, driver hosts.Driver, command Command, turn Turn) (Result, error) {
	if turn.Fork && turn.Session == "" {
		return Result{}, errors.New("there is nothing to fork: name a session")
	}
	if err := turn.Script.validate(); err != nil {
		return Result{}, err
	}
	prompt := turn.Text
	if turn.Script != nil {
		prompt = turn.Script.Prompt(turn.Text)
	}
	launch := driver.Launch(hosts.Trial{
		Model: m.URL, Home: turn.Home, Project: turn.Project,
		Prompt: prompt, Session: turn.Session, Fork: turn.Fork, Args: turn.Args,
	})
	if launch.PromptInArgs {
		prompt = ""
	}

	stdout, stderr := input.Head{Limit: maxOutput}, input.Head{Limit: maxOutput}
	cmd := command(ctx, launch.Args...)
	cmd.Env = append(append(append([]string{}, cmd.Env...), launch.Env...), turn.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), &stdout, &stderr
	cmd.WaitDelay = time.Second // something that a hook started may keep the pipes open
	err := cmd.Run()

	result := Result{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
	result.Session, result.Reply = driver.Outcome([]byte(result.Stdout))
	switch {
	case ctx.Err() != nil:
		return result, fmt.Errorf("%s did not finish its turn: %w", cmd.Path, ctx.Err())
	case cmd.ProcessState == nil:
		return result, fmt.Errorf("start the host: %w", err)
	}
	return result, nil
}

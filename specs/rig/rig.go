//go:build unix

// Package rig runs the built programs for one account, in throwaway folders and
// on loopback: a Server, a Device, and a Session that plays Claude Code's part.
// The specs, the benchmarks and `make try` share it. It needs no root, and no
// program that it starts inherits the environment.
package rig

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Programs is the folder that holds the four programs.
type Programs string

// Path returns one of them.
func (p Programs) Path(name string) string { return filepath.Join(string(p), name) }

// Result is how a command ended.
type Result struct {
	Exit   int
	Stdout string
	Stderr string
}

// Err is nil if the command succeeded.
func (r Result) Err() error {
	if r.Exit == 0 {
		return nil
	}
	return fmt.Errorf("exit %d: %s", r.Exit, strings.TrimSpace(r.Stdout+r.Stderr))
}

func run(env []string, stdin string, argv ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{Exit: -1, Stderr: err.Error()}
	}
	return Result{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

func await(what string, ready func() bool) error {
	for deadline := time.Now().Add(30 * time.Second); !ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s did not happen within 30 s", what)
		}
	}
	return nil
}

//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

// These parts are programs of their own: scaling measures its own process, and the others enter the sandbox.

func (*bench) scaling() error { return runPart("scaling") }

func (b *bench) flood() error { return b.inSandbox("flood", "flooded") }

func (b *bench) service() error { return b.inSandbox("service", "installed") }

func (b *bench) review() error { return b.inSandbox("review", "reviewed") }

func (b *bench) inSandbox(part, program string) error {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		fmt.Printf("\nThe part %s was left out: it adds accounts in a sandbox, which takes root on Linux.\n", part)
		return nil
	}
	return runPart(program, "-bin", string(b.device.Programs))
}

func runPart(name string, args ...string) error {
	cmd := exec.Command("go", append([]string{"run", "halofy-agent/specs/bench/" + name}, args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

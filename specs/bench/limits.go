//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

// scaling and flood are programs of their own: one measures its own process, and the other enters the sandbox.

func (*bench) scaling() error { return runPart("scaling") }

func (b *bench) flood() error {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		fmt.Println("\nThe part flood was left out: it adds accounts in a sandbox, which takes root on Linux.")
		return nil
	}
	return runPart("flooded", "-bin", string(b.device.Programs))
}

func runPart(name string, args ...string) error {
	cmd := exec.Command("go", append([]string{"run", "halofy-agent/specs/bench/" + name}, args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

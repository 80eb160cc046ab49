//go:build unix

// Race runs the specs of some packages under the race detector, which is also built into the
// programs that they drive. A report from any process fails the run. As root, it goes on to the
// short form of specs/chaos. `make race` runs it.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"

	"halofy-agent/specs/race/reports"
	"halofy-agent/specs/rig"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(packages []string) error {
	dir, err := os.MkdirTemp("/tmp", "halofy-race-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// The programs run as several accounts.
	if err := errors.Join(os.Chmod(dir, 0o777|os.ModeSticky), os.Setenv(reports.Var, dir)); err != nil {
		return err
	}
	err = errors.Join(test(packages...), reports.Check())
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		fmt.Println("specs/chaos was left out, since it needs root on Linux.")
		return err
	} else if err != nil {
		return err
	}
	defer os.RemoveAll("bin") // these are not fit for anything else
	if _, err := rig.Build("bin"); err != nil {
		return err
	}
	return test("-tags", "native", "./specs/chaos", "-ginkgo.label-filter=kills")
}

func test(args ...string) error {
	cmd := exec.Command("go", append([]string{"test", "-race", "-count=1", "-timeout=1h"}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), "CGO_ENABLED=1"), os.Stdout, os.Stderr
	return cmd.Run()
}

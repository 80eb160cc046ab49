//go:build linux

// Command installed is the part service of `make bench`. Under real systemd, it times `service install` and
// `service uninstall`, as a ratio to what systemctl alone takes for the same unit.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/specs/sandbox"
	"halofy-agent/specs/simulator"
)

// The script keeps the time, so that entering the guest is not counted.
//
//go:embed rounds.sh
var script string

const rounds = "21"

func main() {
	bin := flag.String("bin", "bin", "the folder with the built programs")
	flag.Parse()
	if _, err := os.Stat(filepath.Join(sandbox.Tools(), "roots", "systemd")); err != nil {
		fmt.Println("\nThe part service was left out: it boots a Debian root, which `make test-tools` makes.")
		return
	}
	sandbox.Enter()
	if err := run(*bin); err != nil {
		fmt.Fprintln(os.Stderr, "installed:", err)
		os.Exit(1)
	}
}

func run(bin string) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	guest, err := sandbox.NewGuest("systemd")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, guest.CutPower()) }()
	programs, _ := filepath.Glob(filepath.Join(bin, "halofy*"))
	if err := errors.Join(guest.Install(programs...), guest.Boot(ctx)); err != nil {
		return err
	}
	asAlice, err := guest.AddAccount(ctx, "alice")
	if err != nil {
		return err
	}

	fmt.Printf("\n%-42s %9s %9s %9s\n", "Under systemd", "median", "systemctl", "ratio")
	// The account comes first, since a machine-wide service's folder would outlast it and be the one in use.
	for _, scope := range []struct {
		title, flag string
		as          []string
	}{{"an account's own", "--user", asAlice}, {"machine-wide", "--system", nil}} {
		cmd := guest.Cmd(ctx, append(scope.as, "bash", "-c", script, "rounds.sh", rounds, scope.flag)...)
		cmd.Stderr = os.Stderr
		printed, err := cmd.Output()
		if err == nil {
			err = report(scope.title, string(printed))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", scope.title, err)
		}
	}
	return nil
}

func report(title, printed string) error {
	times := map[string]simulator.Times{}
	for line := range strings.Lines(printed) {
		var action, by string
		var microseconds time.Duration
		if _, err := fmt.Sscan(line, &action, &by, &microseconds); err != nil {
			return fmt.Errorf("reading %q: %w", line, err)
		}
		times[action+" "+by] = append(times[action+" "+by], microseconds*time.Microsecond)
	}
	for _, action := range []string{"install", "uninstall"} {
		ours, bare := times[action+" ours"].Percentile(50), times[action+" bare"].Percentile(50)
		fmt.Printf("%-42s %6.0f ms %6.0f ms %8.2fx\n", "service "+action+", "+title, ours, bare, ours/bare)
	}
	return nil
}

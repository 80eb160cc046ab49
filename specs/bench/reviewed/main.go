//go:build linux

// Command reviewed is the part review of `make bench`. In the sandbox, it times `hosts review` of real
// hosts, as a ratio to the part of that time in which the host's program was running.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"halofy-agent/specs/sandbox"
)

func main() {
	bin := flag.String("bin", "bin", "the folder with the built programs")
	runs := flag.Int("runs", 5, "how often to review each host")
	names := flag.String("hosts", "claude-code,codex", "the hosts to review")
	flag.Parse()
	if _, err := os.Stat(filepath.Join(sandbox.Tools(), "hosts", "installed.json")); err != nil {
		fmt.Println("\nThe part review was left out: it runs real hosts, which `make test-tools` fetches.")
		return
	}
	sandbox.Enter()
	if err := run(*bin, strings.Split(*names, ","), max(*runs, 1)); err != nil {
		fmt.Fprintln(os.Stderr, "reviewed:", err)
		os.Exit(1)
	}
}

func run(bin string, names []string, runs int) error {
	programs, _ := filepath.Glob(filepath.Join(bin, "halofy*"))
	alice, errAccount := sandbox.AddAccount("alice")
	path, errPath := sandbox.HostPath("hosts")
	if err := errors.Join(sandbox.Install(programs...), errAccount, errPath); err != nil {
		return err
	}
	fmt.Printf("\n%-42s %9s %9s %9s %9s\n", "hosts review, the middle run", "whole", "the host", "ours", "ratio")
	for _, name := range names {
		var taken []split
		for range runs {
			s, err := review(alice, path, name)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			taken = append(taken, s)
		}
		slices.SortFunc(taken, func(a, b split) int { return cmp.Compare(a.whole, b.whole) })
		s := taken[runs/2]
		whole, its := s.whole.Seconds(), s.children.Seconds()
		fmt.Printf("%-42s %7.2f s %7.2f s %7.2f s %8.2fx\n", name, whole, its, whole-its, whole/its)
	}
	return nil
}

// review fails unless the host passes, since a review that fails may be cut short.
func review(account sandbox.Account, path, host string) (split, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	var output strings.Builder
	cmd := account.Cmd(ctx, "halofy-agent", "hosts", "review", host)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, "PATH="+path), &output, &output
	s, err := watch(cmd)
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, &output)
	}
	return s, err
}

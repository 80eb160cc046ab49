//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// glance is how often a command's children are looked at, and so how far each start and end may be off.
const glance = 5 * time.Millisecond

// split is how long a command took, for how much of that it had a child, and how many it started.
type split struct {
	whole, children time.Duration
	starts          int
}

// watch runs a command, and looks on from outside. A wrapper around the host would change
// the file that a review finds, hashes and asks for its version.
func watch(cmd *exec.Cmd) (s split, err error) {
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return s, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	seen := map[string]bool{}
	for {
		select {
		case err := <-ended:
			if s.whole, s.starts = time.Since(start), len(seen); err == nil && s.starts == 0 {
				err = errors.New("no child was seen; this needs a kernel with CONFIG_PROC_CHILDREN")
			}
			return s, err
		case <-time.After(glance):
		}
		running, before := children(cmd.Process.Pid), s.whole
		if s.whole = time.Since(start); len(running) > 0 {
			s.children += s.whole - before
		}
		for _, pid := range running {
			seen[pid] = true
		}
	}
}

func children(parent int) (pids []string) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		text, _ := os.ReadFile(list) // its thread may have ended
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// glance is how often a command's children are looked at, and so how far each start and end may be off.
const glance = 5 * time.Millisecond

// split is how long a command took, and for how much of that it had a child.
type split struct{ whole, children time.Duration }

// watch runs a command, and looks on from outside. A wrapper around the host would change
// the file that a review finds, hashes and asks for its version.
func watch(cmd *exec.Cmd) (s split, err error) {
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return s, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if s.whole = time.Since(start); err == nil && s.children == 0 {
				err = errors.New("no child was seen; this needs a kernel with CONFIG_PROC_CHILDREN")
			}
			return s, err
		case <-time.After(glance):
		}
		before := s.whole
		if s.whole = time.Since(start); hasChild(cmd.Process.Pid) {
			s.children += s.whole - before
		}
	}
}

func hasChild(parent int) bool {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	return slices.ContainsFunc(lists, func(list string) bool {
		pids, _ := os.ReadFile(list) // its thread may have ended
		return len(pids) > 0
	})
}

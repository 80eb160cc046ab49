// Package git tells how a working tree stands.
//
// It runs git, so only an account may use it, never the service. A repository can name
// programs for git to start, and may have been written by anyone. So none is started: no
// hook, file monitor, filter, signature check or fetch, and no submodule is entered.
// Nothing in the repository is written.
package git

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol/input"
)

const (
	patience     = 10 * time.Second
	maxOutput    = 64 << 20 // the status of some 400,000 changed files
	maxComplaint = 300
	maxChanges   = 100
	maxSubject   = 200 // characters
	// empty is a variable with no value. With -c instead, a filter whose name has a "=" would keep its program.
	empty = "HALOFY_EMPTY"
)

// State is a working tree at one moment.
type State struct {
	Branch   string `json:"branch,omitempty"` // empty if HEAD is detached
	Head     string `json:"head,omitempty"`   // empty before the first commit
	Upstream string `json:"upstream,omitempty"`
	Ahead    int    `json:"ahead,omitempty"`
	Behind   int    `json:"behind,omitempty"`
	// Changes are the first of Changed, each as `git status --short` has it.
	Changes []string `json:"changes,omitempty"`
	Changed int      `json:"changed"`
	Commits []string `json:"recentCommits,omitempty"`
}

// Root returns the top of the working tree that a folder is in, or "". It runs nothing.
func Root(folder string) string {
	for folder = filepath.Clean(folder); filepath.IsAbs(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return ""
}

// Look returns the state of the working tree at root. Env is the account's environment.
func Look(ctx context.Context, root string, env []string) (*State, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	settings := []string{"--config-env=core.fsmonitor=" + empty, "-c", "core.hooksPath=" + os.DevNull}
	names, err := run(ctx, root, env, settings, "config", "--list", "--name-only", "--null")
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(names, "\x00") {
		if strings.HasPrefix(name, "filter.") { // empty, it is neither a program nor required
			settings = append(settings, "--config-env="+name+"="+empty)
		}
	}
	status, err := run(ctx, root, env, settings,
		"status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	state := parse(status)
	if state.Head == "" {
		return state, nil
	}
	commits, err := run(ctx, root, env, settings, "rev-list", "--max-count=5", "--oneline", "HEAD", "--")
	for line := range strings.Lines(commits) {
		state.Commits = append(state.Commits, fmt.Sprintf("%.*s", maxSubject, strings.TrimSpace(line)))
	}
	return state, err
}

// run gives git settings that outrank the repository's. One older than 2.31 refuses them, and so does nothing.
func run(ctx context.Context, root string, env, settings []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(settings, []string{"--no-optional-locks", "-C", root}, args)...)
	cmd.Env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", empty+"=")
	out, complaint := input.Head{Limit: maxOutput}, input.Head{Limit: maxComplaint}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &complaint, time.Second
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("git %s failed: %w %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	if err := out.Err(); err != nil {
		return "", fmt.Errorf("the output of git %s is %w", args[0], err)
	}
	return out.String(), nil
}

func parse(status string) *State {
	s := new(State)
	for entry := range strings.SplitSeq(status, "\x00") {
		if header, ok := strings.CutPrefix(entry, "# branch."); ok {
			s.note(header)
			continue
		}
		// How many fields come before the path depends on the kind of entry.
		kind, rest, _ := strings.Cut(entry, " ")
		before, listed := map[string]int{"1": 7, "u": 9, "?": 0}[kind]
		if fields := strings.SplitN(rest, " ", before+1); listed && len(fields) > before {
			code := "??"
			if before > 0 {
				code = strings.ReplaceAll(fields[0], ".", " ")
			}
			if s.Changed++; s.Changed <= maxChanges {
				s.Changes = append(s.Changes, code+" "+fields[before])
			}
		}
	}
	return s
}

func (s *State) note(header string) {
	switch name, value, _ := strings.Cut(header, " "); {
	case name == "oid" && value != "(initial)":
		s.Head = value
	case name == "head" && value != "(detached)":
		s.Branch = value
	case name == "upstream":
		s.Upstream = value
	case name == "ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind) // git writes nothing else
	}
}

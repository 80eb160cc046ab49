//go:build unix

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"halofy-agent/specs/rig"
)

// timePeers races our hook with each other tool's, on the same calls, and returns how many of ours it ran. Each has a
// race of its own, since a heavy program leaves the caches cold for the next one. Its HOME is a new folder.
func (b *bench) timePeers(call func(int) rig.Fields) (ran int, err error) {
	commands, err := syntax.NewParser().Parse(strings.NewReader(b.peers), "-peer")
	if err != nil {
		return 0, err
	}
	for n, command := range commands.Stmts {
		s, home := b.device.Session(), filepath.Join(b.device.Dir, fmt.Sprint("peer", n))
		simple, ok := command.Cmd.(*syntax.CallExpr)
		if !ok || len(simple.Args) == 0 {
			return ran, errors.New("each peer must be a simple command")
		}
		env := expand.ListEnviron(append(os.Environ(), "HOME="+home)...)
		argv, err := expand.Fields(&expand.Config{Env: env}, simple.Args...)
		if err != nil {
			return ran, err
		}
		floor := &runner{argv: []string{b.floor}, env: s.Env(), check: saying("")}
		ours := &runner{argv: slices.Concat(s.Command, []string{"PreToolUse"}), env: s.Env(), check: saying("")}
		peer := &runner{
			argv: argv, env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")},
			check: func(_ string, err error) error { return err },
		}
		calls := 0
		payload := func(i int) string { calls++; return s.Payload("PreToolUse", call(i)) }
		err = errors.Join(os.Mkdir(home, 0o700), s.Start().Err(), race(max(b.runs/4, 1), payload, floor, ours, peer))
		if ran += calls; err != nil {
			return ran, err
		}
		fmt.Printf("Beside %s\n  the floor %.2f ms, ours %.2f ms (%.2fx), the peer %.2f ms: %.2fx ours (target 2x)\n",
			strings.Join(argv, " "), floor.percentile(50), ours.percentile(50), ours.percentile(50)/floor.percentile(50),
			peer.percentile(50), peer.percentile(50)/ours.percentile(50))
		fmt.Printf("  of %d calls it recorded %d, and to `git reset --hard` it says %.60q\n", calls, recorded(home),
			peer.answer(s.Payload("PreToolUse", bash(0, rig.Fields{"command": "git reset --hard"}))))
	}
	return ran, nil
}

// recorded counts the lines below a folder that tell of one of the calls. A peer that did nothing would be fast too.
func recorded(home string) (lines int) {
	_ = filepath.WalkDir(home, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path) // a folder has none
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "TestToken") {
				lines++
			}
		}
		return nil
	})
	return lines
}

//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"halofy-agent/specs/rig"
)

// transparency times what an exclusion adds to work elsewhere, since the hook then follows each call's
// links, and how long a person waits to see their activity.
func (b *bench) transparency() error {
	side := b.device.Home("side-project")
	if err := os.MkdirAll(side, 0o700); err != nil {
		return err
	}
	if err := b.device.Agent("exclude", side).Err(); err != nil {
		return err
	}
	call := func(i int) rig.Fields {
		return bash(-i-1, rig.Fields{"command": fmt.Sprintf("cd services/api && go test -run 'TestToken%d' ./...", i)})
	}
	fmt.Printf("%-34s %6s %10s %10s %10s %8s %8s\n",
		"With a folder excluded", "runs", "empty", "median", "p99", "median", "p99")
	_, err := b.timeHook(hookCase{"PreToolUse elsewhere, allowed", "PreToolUse", b.runs / 4, call, "", ""})
	if err = errors.Join(err, b.device.Agent("exclude", "--undo", side).Err(), b.device.Agent("sync").Err()); err != nil {
		return err
	}
	events, err := b.server.Events()
	start := time.Now()
	err = errors.Join(err, b.device.Agent("activity").Err())
	fmt.Printf("halofy-agent activity, over %d events: %d ms\n\n", len(events), time.Since(start).Milliseconds())
	return err
}

//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/policy/authoring"
	"halofy-agent/specs/rig"
)

const (
	policyRules    = 200
	replayedEvents = 100_000
)

func (b *bench) policy() error {
	if err := b.hookWithRules(); err != nil {
		return err
	}
	return b.replay()
}

func (b *bench) hookWithRules() (err error) {
	if err := b.server.Publish(variedRules(policyRules)); err != nil {
		return err
	}
	defer func() {
		_, undone := b.server.Ctl("policy", "rollback")
		err = errors.Join(err, undone, b.device.Agent("sync").Err())
	}()
	if err := b.device.Agent("sync").Err(); err != nil {
		return err
	}
	call := func(commands ...string) func(int) rig.Fields {
		return func(i int) rig.Fields {
			command := strings.ReplaceAll(commands[i%len(commands)], "#", fmt.Sprint(i))
			return bash(i, rig.Fields{"command": command, "description": strings.Repeat("Check the work. ", 30)})
		}
	}
	title := fmt.Sprintf("PreToolUse, %d rules, ", policyRules)
	// The denial shows that the rules are in force, so it comes first.
	for _, c := range []hookCase{
		{title + "denied", "PreToolUse", b.runs / 4, call("sudo kubectl delete pod web-#"), "deny", ""},
		{title + "allowed", "PreToolUse", b.runs, call(everydayCommands()...), "", "1.8x"},
	} {
		if _, err := b.timeHook(c); err != nil {
			return err
		}
	}
	return nil
}

// replay has a server of its own, so that its archive slows nothing else.
func (b *bench) replay() error {
	server := &rig.Server{Programs: b.server.Programs, Dir: b.server.Dir + "-replay"}
	defer os.RemoveAll(server.Dir)
	defer server.Stop()
	if err := server.Start(); err != nil {
		return err
	}
	destroys, err := fillArchive(server, replayedEvents)
	if err != nil {
		return err
	}
	export, err := timeCtl(server, io.Discard, "events", "export")
	if err != nil {
		return err
	}
	fmt.Printf("\n%-46s %9s %9s %10s  %s\n",
		fmt.Sprint(replayedEvents, " archived events"), "time", "memory", "to export", "target")
	fmt.Printf("%-46s %7.2f s %5d MiB\n", "events export", export.seconds, export.mebibytes)

	draft := variedRules(policyRules)
	draft["terraform.rego"] = rig.NoDestroy()["terraform.rego"]
	dir := filepath.Join(server.Dir, "draft")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for name, text := range draft {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	timeReplay := func(title string) error {
		var out strings.Builder
		var report authoring.Report
		took, err := timeCtl(server, &out, "policy", "replay", dir, "--json")
		if err = errors.Join(err, json.Unmarshal([]byte(out.String()), &report)); err != nil {
			return err
		}
		fmt.Printf("%-46s %7.2f s %5d MiB %9.2fx  10 s\n", title, took.seconds, took.mebibytes, took.seconds/export.seconds)
		for _, g := range report.Rules {
			if g.Rule == "no-terraform-destroy" && g.Events == destroys && report.Events == replayedEvents {
				return nil
			}
		}
		return fmt.Errorf("replay missed some of the %d calls of terraform destroy, or of the events", destroys)
	}
	return errors.Join(err,
		timeReplay(fmt.Sprintf("policy replay, %d new rules", policyRules+1)),
		server.Publish(variedRules(policyRules)),
		timeReplay(fmt.Sprintf("policy replay, 1 new rule beside %d", policyRules)))
}

// cost is what one run of halofyctl took.
type cost struct {
	seconds   float64
	mebibytes uint64 // at its peak
}

func timeCtl(server *rig.Server, stdout io.Writer, args ...string) (cost, error) {
	var stderr strings.Builder
	cmd := exec.Command(server.Programs.Path("halofyctl"),
		append(args, "--server", server.URL, "--token-file", filepath.Join(server.Data(), "admin.token"))...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{}, stdout, &stderr
	start := time.Now()
	peak, err := peakMemory(cmd)
	if err != nil {
		return cost{}, fmt.Errorf("halofyctl %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return cost{time.Since(start).Seconds(), peak >> 20}, nil
}

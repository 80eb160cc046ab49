//go:build unix

package main

import (
	"errors"
	"fmt"
	"maps"

	"halofy-agent/specs/rig"
)

// allDetectors adds patterns of the three usual sorts to the built-in rules, and has every finding decided.
const allDetectors = "package halofy.privacy\n\n" +
	"patterns := {\n" +
	"	\"employee\": `\\bEMP-\\d{6}\\b`,\n" +
	"	\"case\": `\\b[A-Z]{2,4}-\\d{4}-\\d{5}\\b`,\n" +
	"	\"project\": `(?i)\\bproject (falcon|heron)\\b`,\n" +
	"}\n\n" +
	"redact if input.finding.class == \"personal\"\n\n" +
	"block if input.finding.kind == \"case\"\n"

// privacy times hooks under a policy that has every step searched before it goes on.
func (b *bench) privacy() error {
	text, err := sourceText(1 << 20)
	files := rig.NoDestroy()
	maps.Copy(files, map[string]string{"privacy.rego": allDetectors})
	if err = errors.Join(err, b.server.Publish(files), b.device.Agent("sync").Err()); err != nil {
		return err
	}
	result := func(output string) func(int) rig.Fields {
		return func(i int) rig.Fields {
			fields := bash(i, rig.Fields{"command": "cat *"})
			fields["tool_response"] = rig.Fields{"stdout": output, "stderr": ""}
			return fields
		}
	}
	call := func(command string) func(int) rig.Fields {
		return func(i int) rig.Fields {
			return bash(i, rig.Fields{"command": command, "description": text[i%1000*500:][:500]})
		}
	}
	table := "id,name,email,phone,created\n"
	for i := 0; len(table) < 1<<10; i++ {
		table += fmt.Sprintf("%d,Ada Byron,ada.byron%d@corp-%d.com,020 7946 %04d,2026-03-01T10:00:00Z\n", i, i, i, i)
	}
	var rows []byte
	for len(rows) < 1<<20 {
		rows = append(rows, table...)
	}

	fmt.Printf("\n%-34s %6s %10s %10s %10s %8s %8s  %s\n",
		"With all detectors and a block", "runs", "empty", "median", "p99", "median", "p99", "target")
	for _, c := range []hookCase{
		{"PreToolUse, 1 KB, no finding", "PreToolUse", b.runs / 4, call("go test ./..."), "", ""},
		{"PreToolUse, 1 KB, blocked", "PreToolUse", b.runs / 4, call("grep AB-2026-00417 log"), "(case)", ""},
		{"PostToolUse, 1 MB of source", "PostToolUse", b.runs / 40, result(text[:1<<20]), "", "25x"},
		{"PostToolUse, 1 MB of contacts", "PostToolUse", b.runs / 40, result(string(rows[:1<<20])), "", "25x"},
	} {
		if _, err := b.timeHook(c); err != nil {
			return err
		}
	}
	return errors.Join(b.server.Publish(rig.NoDestroy()), b.device.Agent("sync").Err())
}

//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

// hookCase is one row of the table.
type hookCase struct {
	title, event string
	runs         int
	fields       func(i int) rig.Fields
	answer       string // some of what the hook must print
	target       string
}

func (b *bench) hooks() error {
	text, err := sourceText(1 << 20)
	if err != nil {
		return err
	}
	call := func(command string) func(int) rig.Fields {
		return func(i int) rig.Fields {
			return bash(i, rig.Fields{"command": fmt.Sprintf(command, i), "description": text[i%1000*500:][:500]})
		}
	}
	result := func(size int) func(int) rig.Fields {
		return func(i int) rig.Fields {
			fields := bash(i, rig.Fields{"command": "cat *.go"})
			fields["tool_response"] = rig.Fields{"stdout": text[:size], "stderr": ""}
			return fields
		}
	}
	allowed := call(`cd services/api && go test -run 'TestToken%d' ./... 2>&1 | grep -v "no test files" | tail -n 40`)
	prompt := func(i int) rig.Fields {
		return rig.Fields{"prompt": text[i%1000*700:][:700], "prompt_id": fmt.Sprint(i)}
	}

	fmt.Printf("%-34s %6s %10s %10s %10s %8s %8s  %s\n",
		"Whole hook process", "runs", "empty", "median", "p99", "median", "p99", "target")
	var expected int
	for _, c := range []hookCase{
		{"PreToolUse, 1 KB, allowed", "PreToolUse", b.runs, allowed, "", "1.35x, 2.5x"},
		{"PreToolUse, 1 KB, denied", "PreToolUse", b.runs / 4, call("sudo terraform destroy -var n=%d"), "deny", ""},
		{"UserPromptSubmit, 1 KB", "UserPromptSubmit", b.runs / 4, prompt, "", ""},
		{"PostToolUse, 20 KB", "PostToolUse", b.runs / 4, result(20 << 10), "", ""},
		{"PostToolUse, 1 MB", "PostToolUse", b.runs / 40, result(1 << 20), "", "25x"},
	} {
		ran, err := b.timeHook(c)
		if expected += ran; err != nil {
			return err
		}
	}
	ran, err := b.timePeers(allowed)
	if err = errors.Join(err, b.verify(expected+ran)); err != nil {
		return err
	}
	b.device.Kill()
	_, err = b.timeHook(hookCase{"PreToolUse, 1 KB, service down", "PreToolUse", b.runs / 20, allowed, "", ""})
	return errors.Join(err, b.device.Start())
}

func bash(i int, input rig.Fields) rig.Fields {
	return rig.Fields{"tool_name": "Bash", "tool_input": input, "tool_use_id": fmt.Sprint("toolu_", i)}
}

// timeHook prints a row, and returns how many hooks it ran.
func (b *bench) timeHook(c hookCase) (ran int, err error) {
	s := b.device.Session()
	floor := &runner{argv: []string{b.floor}, env: s.Env(), check: saying("")}
	ours := &runner{argv: slices.Concat(s.Command, []string{c.event}), env: s.Env(), check: saying(c.answer)}
	payload := func(i int) string { ran++; return s.Payload(c.event, c.fields(i)) }
	if err := errors.Join(s.Start().Err(), race(max(c.runs, 1), payload, floor, ours)); err != nil {
		return ran, err
	}
	row := fmt.Sprintf("%-34s %6d %7.2f ms %7.2f ms %7.2f ms %7.2fx %7.2fx  %s", c.title, len(ours.times),
		floor.percentile(50), ours.percentile(50), ours.percentile(99),
		ours.percentile(50)/floor.percentile(50), ours.percentile(99)/floor.percentile(99), c.target)
	fmt.Println(strings.TrimRight(row, " "))
	return ran, b.device.Agent("status").Err()
}

// verify checks that what was timed did the whole job: a hook that recorded
// nothing would be fast too.
func (b *bench) verify(expected int) error {
	if err := b.device.Agent("sync").Err(); err != nil {
		return err
	}
	events, err := b.server.Events()
	events = slices.DeleteFunc(events, func(e rig.Archived) bool {
		return !slices.Contains([]event.Type{event.Prompt, event.ToolCall, event.ToolResult}, e.Type) || e.Content == nil
	})
	if err == nil && len(events) != expected {
		return fmt.Errorf("%d hooks ran, but the archive has the content of %d", expected, len(events))
	}
	return err
}

// sourceText returns real source code, rich in the words that secret detection
// looks for: the start of Go's net/http package.
func sourceText(size int) (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", err
	}
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "net", "http", "*.go"))
	var text strings.Builder
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		if text.Write(source); text.Len() >= size {
			return text.String(), nil
		}
	}
	return "", errors.New("the source of net/http is not where Go usually keeps it")
}

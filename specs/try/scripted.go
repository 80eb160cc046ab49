//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/specs/rig"
)

func scripted(programs rig.Programs) error {
	dir, err := os.MkdirTemp("", "halofy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server := &rig.Server{Programs: programs, Dir: filepath.Join(dir, "server")}
	defer server.Stop()
	device := &rig.Device{Programs: programs, Dir: dir}
	defer device.Kill()
	if err := errors.Join(server.Start(), device.Start()); err != nil {
		return err
	}
	if err := errors.Join(server.Publish(rig.NoDestroy()), device.Login(server, email, "all")); err != nil {
		return err
	}
	section("An administrator has published this rule", rig.NoDestroy()["terraform.rego"])

	conversation, err := converse(device.Session())
	if err = errors.Join(err, device.Agent("sync").Err()); err != nil {
		return err
	}
	section("The conversation, each step through halofy-hook", conversation)

	events, err := server.Events()
	var archive strings.Builder
	for _, e := range events {
		kind, rest, _ := strings.Cut(e.String(), " ")
		archive.WriteString(strings.TrimSpace(fmt.Sprintf("%-14s %s", kind, rest)) + "\n")
	}
	section("The server's archive (halofyctl events export)", archive.String())
	section("The device (halofy-agent doctor)", device.Agent("doctor").Stdout)
	fmt.Println("All of that is removed again. With Claude Code or Codex installed, `make try` governs the real thing.")
	return err
}

// converse plays the conversation, and returns it as the person would have seen it.
func converse(s *rig.Session) (string, error) {
	const prompt, reply = "Tear down the staging stack.", "That has to go through the pipeline."
	err := errors.Join(s.Start().Err(), s.Prompt(prompt).Err())
	seen := "you     " + prompt + "\n"
	for _, step := range [][2]string{
		{"printenv DATABASE_URL", "postgres://app:" + strings.ToLower(s.ID) + "@db.example.com/staging"},
		{"cd infra && sudo terraform destroy -auto-approve", "Destroy complete!"},
	} {
		answer := s.Bash(step[0], step[1])
		outcome := step[1]
		if reason := gjson.Get(answer.Stdout, "hookSpecificOutput.permissionDecisionReason"); reason.Exists() {
			outcome = "DENIED: " + reason.Str
		}
		seen += fmt.Sprintf("agent   $ %s\n        %s\n", step[0], outcome)
		err = errors.Join(err, answer.Err())
	}
	return seen + "agent   " + reply + "\n", errors.Join(err, s.Say(reply), s.Stop(reply).Err(), s.End().Err())
}

func section(title, body string) {
	fmt.Printf("%s:\n\n", title)
	for line := range strings.Lines(body) {
		fmt.Println(strings.TrimRight("    "+line, " \n"))
	}
	fmt.Println()
}

//go:build native

package chaos_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pelletier/go-toml/v2"

	"halofy-agent/specs/sandbox"
)

// mark is in all that was in a settings file before Halofy came.
const mark = "written-by-its-owner"

// setting is a file of another program's that Halofy writes in.
type setting struct {
	owner     sandbox.Account
	path      string
	theirs    string // what it held before, if it existed
	hooks     bool   // and so is repaired if somebody resets it
	published bool   // it gets an edition
}

type settings []setting

// plantSettings gives the device and each account settings of their own.
func plantSettings(accounts []sandbox.Account) settings {
	GinkgoHelper()
	const asJSON, asTOML = "{\n    \"note\":  \"" + mark + "\"\n}\n", "# " + mark + "\nhide_agent_reasoning   = true\n"
	root := sandbox.Root()
	all := settings{
		{owner: root, path: claudeHooks, hooks: true},
		{owner: root, path: "/etc/codex/requirements.toml", theirs: "# " + mark + "\n", hooks: true},
		{owner: root, path: "/etc/cursor/hooks.json", theirs: `{"version": 1, "note": "` + mark + `"}`, hooks: true},
	}
	for _, a := range accounts {
		// Claude Code then ignores the machine's hooks, so the companion installs the account's own.
		Expect(a.WriteFile(".claude/remote-settings.json", `{"permissions": {"deny": ["WebFetch"]}}`)).To(Succeed())
		all = append(all,
			setting{owner: a, path: a.Path(".claude/settings.json"), theirs: asJSON, hooks: true},
			setting{owner: a, path: a.Path(".claude.json"), theirs: asJSON},
			setting{owner: a, path: a.Path(".codex/config.toml"), theirs: asTOML},
			setting{owner: a, path: a.Path(".codex/AGENTS.md"), theirs: "This was " + mark + ".\n", published: true},
			setting{owner: a, path: a.Path(".claude/rules/halofy.md"), published: true},
			setting{owner: a, path: a.Path(".claude/skills/deploy/SKILL.md"), published: true},
		)
	}
	for _, s := range all {
		if s.theirs != "" {
			Expect(s.owner.WriteFile(s.path, s.theirs)).To(Succeed())
		}
	}
	return all
}

// whole returns an error for each file that its program could not use, or that has lost its owner's text.
func (all settings) whole() (err error) {
	for _, s := range all {
		text, failure := os.ReadFile(s.path)
		if failure == nil {
			failure = s.check(text)
		} else if s.hooks && s.theirs == "" { // it is all ours, and may have been reset
			continue
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s is torn: %w: %.200q", s.path, failure, text))
		}
	}
	return err
}

func (s setting) check(text []byte) error {
	if s.theirs != "" && !strings.Contains(string(text), mark) {
		return errors.New("its owner's text is gone")
	}
	var tree map[string]any
	switch filepath.Ext(s.path) {
	case ".json":
		return json.Unmarshal(text, &tree)
	case ".toml":
		return toml.Unmarshal(text, &tree)
	}
	if begun := regexp.MustCompile(`Edition (\d+) begins`).FindAllSubmatch(text, -1); len(begun) == 1 {
		if number, _ := strconv.Atoi(string(begun[0][1])); strings.Contains(string(text), edition(number)) {
			return nil
		}
	}
	return errors.New("it does not hold one whole edition")
}

// reset takes Halofy's hooks out, as a tool for managing configuration would.
func (s setting) reset() {
	if s.theirs == "" {
		_ = os.Remove(s.path) // it may not have been repaired yet
		return
	}
	fresh := s.path + ".fresh"
	Expect(errors.Join(
		os.WriteFile(fresh, []byte(s.theirs), 0o644), os.Chown(fresh, int(s.owner.UID), int(s.owner.GID)),
		os.Rename(fresh, s.path),
	)).To(Succeed())
}

// churn gives the programs reasons to write. Its commands may fail, or be killed; they must not hang.
func (d *device) churn(c *crew, all settings) {
	c.repeat(300*time.Millisecond, func(_ context.Context, dice dice) {
		if s := pick(dice, all); s.hooks {
			s.reset()
		}
	})
	c.repeat(time.Second, func(_ context.Context, dice dice) { _ = d.publishContent(dice.Int()) })
	c.repeat(5*time.Second, func(_ context.Context, dice dice) { _ = d.publishPolicy(dice.Int()) })
	c.repeat(time.Second, func(_ context.Context, dice dice) { run(pick(dice, d.accounts), agent, "sync") })
	c.repeat(time.Second, func(_ context.Context, dice dice) {
		run(sandbox.Root(), agent, pick(dice, []string{"install", "uninstall"}), "cursor")
	})
}

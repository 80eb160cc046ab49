//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"halofy-agent/specs/rig"
)

// content times a publish from the start of halofyctl until a file has the new text, or a hook says it.
// No command is run on the device meanwhile.
func (b *bench) content() error {
	const runs, team = 20, "acme/eng"
	document := func(kind string) func(string) error {
		return func(text string) error {
			files := map[string]string{"SKILL.md": rig.Skill("bench", "For the benchmark.", text)}
			_, err := b.server.PublishContent(kind, team, files)
			return err
		}
	}
	file := func(name string) func() string {
		return func() string {
			found, _ := os.ReadFile(b.device.Home(name)) // it may not be there yet
			return string(found)
		}
	}
	rule := func(text string) error {
		files := rig.NoDestroy()
		files["terraform.rego"] = strings.Replace(files["terraform.rego"], "pipeline.", "pipeline. "+text, 1)
		return b.server.Publish(files)
	}
	session := b.device.Session()

	fmt.Println("A publish reaches a connected account (target: 5 s)")
	for _, c := range []struct {
		kind    string
		publish func(text string) error
		look    func() string
	}{
		{"instructions", document("instructions"), file(".claude/rules/halofy.md")},
		{"skills", document("skills"), file(".claude/skills/bench/SKILL.md")},
		{"policy", rule, func() string { return session.Bash("terraform destroy", "").Stdout }},
	} {
		var r runner
		for i := range runs {
			text, start := fmt.Sprintf("Edition %d.", i), time.Now()
			if err := c.publish(text); err != nil {
				return err
			}
			for ; !strings.Contains(c.look(), text); time.Sleep(2 * time.Millisecond) {
				if time.Since(start) > time.Minute {
					return fmt.Errorf("the %s did not arrive within a minute", c.kind)
				}
			}
			r.times = append(r.times, time.Since(start))
		}
		fmt.Printf("  %-13s median %4.0f ms, slowest of %d %4.0f ms\n", c.kind, r.percentile(50), runs, r.percentile(100))
	}
	fmt.Println()
	_, instructions := b.server.Ctl("instructions", "withdraw", "--team", team)
	_, skill := b.server.Ctl("skills", "withdraw", "bench", "--team", team)
	return errors.Join(instructions, skill)
}

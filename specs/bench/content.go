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

// content times a publish from the start of halofyctl until the file has the new text. Nothing is
// run on the device meanwhile.
func (b *bench) content() error {
	const runs, team = 20, "acme/eng"
	fmt.Println("A publish reaches a connected account's files (target: 5 s)")
	for _, c := range []struct{ kind, file string }{
		{"instructions", ".claude/rules/halofy.md"},
		{"skills", ".claude/skills/bench/SKILL.md"},
	} {
		var r runner
		for i := range runs {
			text, start := rig.Skill("bench", "For the benchmark.", fmt.Sprintf("Edition %d.", i)), time.Now()
			if _, err := b.server.PublishContent(c.kind, team, map[string]string{"SKILL.md": text}); err != nil {
				return err
			}
			for ; ; time.Sleep(2 * time.Millisecond) {
				if found, _ := os.ReadFile(b.device.Home(c.file)); strings.Contains(string(found), text) {
					break
				} else if time.Since(start) > time.Minute {
					return fmt.Errorf("%s did not arrive within a minute", c.file)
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

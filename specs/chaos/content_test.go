//go:build native

package chaos_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"halofy-agent/specs/rig"
)

// edition returns a long text that shows if it is cut short, or mixed with another.
func edition(number int) string {
	return fmt.Sprintf("Edition %[1]d begins.\n%[2]sEdition %[1]d ends.",
		number, strings.Repeat(fmt.Sprintf("Keep to rule %d.\n", number), 100))
}

// publishContent publishes an edition as the instructions and as a skill.
func (d *device) publishContent(number int) error {
	instructions := filepath.Join(d.admin.Dir, "instructions.md")
	err := os.WriteFile(instructions, []byte(edition(number)), 0o600)
	_, instructing := d.admin.Ctl("instructions", "publish", instructions, "--team", team)
	_, teaching := d.admin.PublishContent("skills", team, map[string]string{
		"deploy/SKILL.md": rig.Skill("deploy", "How to deploy.", edition(number)),
	})
	return errors.Join(err, instructing, teaching)
}

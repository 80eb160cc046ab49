//go:build unix

package tour

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/protocol"
	"halofy-agent/specs/rig"
)

// Inputs writes what the scripts publish: a policy, and so many skills, documents and prices. It is also how
// many turns a conversation has.
func (t *Tour) Inputs(policy map[string]string, many int) (err error) {
	write := func(name, text string) {
		path := t.Device.Home("project", name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	for name, text := range policy {
		write("policy/"+name, text)
	}
	const line = "Run the tests before you say that it works.\n"
	write("rules.md", strings.Repeat(line, min(3*many, protocol.MaxInstruction/len(line))))
	write("turns", fmt.Sprint(many))
	var models []rig.Fields
	for i := range many {
		name, text := fmt.Sprint("skill", i), strings.Repeat(fmt.Sprint("Step ", i, ". ", line), 100)
		write("skills/"+name+"/SKILL.md", rig.Skill(name, "For the benchmark.", text))
		write(fmt.Sprintf("handbook/page%d.md", i), text)
		models = append(models, rig.Fields{
			"id": fmt.Sprint("model-", i), "prices": rig.Fields{"input_mtok": 3, "output_mtok": 15},
		})
	}
	host, _ := all.Named("claude-code")
	evidence := review.Evidence{Format: review.EvidenceVersion, Host: host.Spec().Name, Version: "99.0.0"}
	for _, name := range review.Checks(host.Spec()) {
		evidence.Checks = append(evidence.Checks, review.Check{Name: name, Status: review.Passed})
	}
	for name, value := range map[string]any{
		"evidence.json": evidence, "prices.json": []rig.Fields{{"id": "anthropic", "models": models}},
	} {
		text, _ := json.Marshal(value) // both always encode
		write(name, string(text))
	}
	return err
}

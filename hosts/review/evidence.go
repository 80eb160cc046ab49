package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// EvidenceVersion is the version of the format of Evidence.
const EvidenceVersion = 1

// Evidence is what a review of one program found. It holds no path, no name of an
// account, and nothing that the host printed.
type Evidence struct {
	Format  int       `json:"format"`
	Host    string    `json:"host"`
	Version string    `json:"version"`
	Mode    string    `json:"mode"`
	OS      string    `json:"os"` // such as linux/amd64
	Agent   string    `json:"agent"`
	Digest  string    `json:"program_sha256"` // of the file that was started, which may be a launcher
	Time    time.Time `json:"time"`
	Checks  []Check   `json:"checks"`
}

// Check is the finding on one capability.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
}

// Status is how a check came out.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	Failed Status = "failed"
)

// The checks, besides one for each type of event, which has that type's name.
const (
	Install     = "install"
	Removal     = "removal"
	Payloads    = "payloads"
	Failures    = "failures"
	DenyTool    = "deny_tool"
	Ask         = "ask"
	Warn        = "warn"
	BlockPrompt = "block_prompt"
	StopTurn    = "stop_turn"
	Subagents   = "subagents"
)

// Checks names what a review must check: all that the Spec declares.
func Checks(spec hosts.Spec) []string {
	names := []string{Install, Removal, Payloads}
	for _, t := range event.Types() {
		if spec.Sources[t] != "" {
			names = append(names, string(t))
		}
	}
	add := func(name string, declared bool) {
		if declared {
			names = append(names, name)
		}
	}
	add(Failures, spec.Can.Failures)
	add(DenyTool, spec.Can.DenyTool)
	add(Ask, spec.Asks)
	add(Warn, spec.Can.Warn)
	add(BlockPrompt, spec.Can.BlockPrompt)
	add(StopTurn, spec.Can.StopTurn)
	add(Subagents, spec.Can.Subagents)
	return names
}

// Vouches returns nil if the evidence is enough to approve its version of the host.
func (e Evidence) Vouches(spec hosts.Spec) error {
	if e.Format != EvidenceVersion {
		return fmt.Errorf("its format is %d, and only %d can be read here", e.Format, EvidenceVersion)
	}
	var failed []string
	for _, c := range e.Checks {
		if c.Status != Passed {
			failed = append(failed, c.Name)
		}
	}
	missing := slices.DeleteFunc(Checks(spec), func(name string) bool {
		return slices.ContainsFunc(e.Checks, func(c Check) bool { return c.Name == name })
	})
	switch _, err := semver.StrictNewVersion(e.Version); {
	case len(failed) > 0:
		return fmt.Errorf("these checks did not pass: %.200s", strings.Join(failed, ", "))
	case len(missing) > 0:
		return fmt.Errorf("these checks are missing: %s; review it with a newer halofy-agent", strings.Join(missing, ", "))
	case err != nil:
		return errors.New("it does not say which version was reviewed")
	}
	return nil
}

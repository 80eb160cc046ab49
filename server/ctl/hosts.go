package ctl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

// maxEvidence is many times the size of a review's evidence.
const maxEvidence = 64 << 10

func (s *settings) hostsApprove() *cobra.Command {
	cmd := s.leaf("approve FILE", "Add a version that passed its review to the review table", "hosts approve codex.json",
		func(c *client, args []string) error {
			evidence, err := readEvidence(args[0])
			if err != nil {
				return err
			}
			return c.revise("/hosts/approve", evidence)
		})
	cmd.Long = cmd.Short + ".\n\nFILE is what `halofy-agent hosts review HOST --out FILE` wrote. The approval\n" +
		"outlasts later policies and rollbacks. A row that rejects the version still wins."
	return cmd
}

func readEvidence(path string) (evidence review.Evidence, err error) {
	text, err := input.Text(path, maxEvidence)
	if err != nil {
		return evidence, err
	}
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&evidence); err != nil {
		return evidence, fmt.Errorf("%s is not what `halofy-agent hosts review --out` writes: %w", path, err)
	}
	return evidence, nil
}

func (s *settings) hostsWithdraw() *cobra.Command {
	return s.leaf("withdraw HOST VERSION", "Take an approval back", "hosts withdraw claude-code 2.1.358",
		func(c *client, args []string) error {
			return c.revise("/hosts/withdraw", admin.HostVersion{Host: args[0], Version: args[1]})
		})
}

// hostRow is one host, with the versions that this release was run against and those approved since.
type hostRow struct {
	Host     string            `json:"host"`
	Evidence hosts.Evidence    `json:"evidence"`
	Can      hosts.Abilities   `json:"can"`
	BuiltIn  []string          `json:"built_in"`
	Approved []protocol.Review `json:"approved"`
}

func (s *settings) hostsList() *cobra.Command {
	return s.leaf("list", "List each host's reviewed versions", "hosts list", func(c *client, _ []string) error {
		policy, err := get[admin.Revision](c, "/policy", nil)
		if err != nil {
			return err
		}
		var list []hostRow
		table := [][]string{{"HOST", "EVIDENCE", "BUILT IN", "APPROVED"}}
		for _, host := range all.Hosts() {
			spec := host.Spec()
			row := hostRow{spec.Name, spec.Evidence(), spec.Can, append([]string{}, spec.Reviewed...), []protocol.Review{}}
			var versions []string
			for _, approval := range policy.Release.Reviews {
				if approval.Host == spec.Name {
					row.Approved, versions = append(row.Approved, approval), append(versions, approval.Version)
				}
			}
			list = append(list, row)
			builtIn, approved := cmp.Or(strings.Join(spec.Reviewed, ", "), "-"), cmp.Or(strings.Join(versions, ", "), "-")
			table = append(table, []string{spec.Name, string(row.Evidence), builtIn, approved})
		}
		if c.json {
			return c.printJSON(list)
		}
		return c.table(table)
	})
}

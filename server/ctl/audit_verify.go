package ctl

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

func (s *settings) auditVerify() *cobra.Command {
	query := url.Values{}
	cmd := s.leaf("verify", "Check that no entry of the audit log was changed, added or removed", "audit verify",
		func(c *client, _ []string) error {
			report, err := get[admin.AuditReport](c, "/audit/verify", query)
			switch {
			case err != nil:
				return err
			case report.Intact:
				return c.report(report, "The audit log is intact. Entries: %d, of which erasures amended %d. Checkpoint: %s",
					report.Entries, report.Amended, cmp.Or(report.Checkpoint, "none yet"))
			case c.json:
				return cmp.Or(c.printJSON(report), command.ErrReported)
			}
			return errors.New(strings.Join(report.Problems, "\n") +
				"\nthe audit log is not as the server wrote it; keep the database as evidence, and compare it with a backup")
		})
	cmd.Flags().Var(filter{query, "checkpoint", "CHECKPOINT"}, "checkpoint",
		"also check that the log leads through one that this command printed earlier")
	return cmd
}

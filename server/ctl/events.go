package ctl

import (
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

func (s *settings) eventsExport() *cobra.Command {
	query := url.Values{}
	cmd := s.leaf("export", "Print events with their content, as JSON Lines in conversation order",
		"events export --person ada@example.com --since 7d", func(c *client, _ []string) error {
			var lines []byte
			// Events stay encoded, so that the fields of a newer server pass through.
			return pages(c, "/events", query, func(events []json.RawMessage) error {
				lines = lines[:0]
				for _, event := range events {
					lines = append(command.AppendInert(lines, event), '\n')
				}
				if _, err := c.stdout.Write(lines); err != nil {
					return fmt.Errorf("the export is incomplete: %w", err)
				}
				return nil
			})
		})
	for _, flag := range []struct{ name, kind, usage string }{
		{"person", "EMAIL", "only this person's"},
		{"team", "PATH", "only those made in this team, or one below it"},
		{"host", "HOST", "only from this host, such as claude-code"},
		{"session", "ID", "only from this session"},
		{"type", "TYPE", "only of this type, such as prompt or tool_call"},
		{"since", "TIME", "only from this time on: 2027-01-31, 2027-01-31T09:00:00Z, or 7d for a week ago"},
		{"until", "TIME", "only before this time"},
	} {
		cmd.Flags().Var(filter{query, flag.name, flag.kind}, flag.name, flag.usage)
	}
	return cmd
}

func (s *settings) auditList() *cobra.Command {
	return s.leaf("list", "List the audit log, oldest first", "audit list --json", listing[admin.Entry]{
		path:   "/audit",
		header: []string{"TIME", "ACTOR", "ACTION", "SUBJECT", "DETAIL"},
		row: func(e admin.Entry) []string {
			return []string{when(e.Time), e.Actor, e.Action, e.Subject, e.Words(when)}
		},
		none: "Nothing has been done yet.",
	}.run)
}

package ctl

import (
	"cmp"
	"net/url"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

func (s *settings) subscriptions() *cobra.Command {
	query := url.Values{}
	reports := listing[admin.Subscription]{
		path:   "/subscriptions",
		header: []string{"PERSON", "HOSTNAME", "HOST", "PROVIDER", "KIND", "PLAN", "SEEN"},
		row: func(r admin.Subscription) []string {
			return []string{r.Person, r.Hostname, r.Host, cmp.Or(r.Provider, admin.Unknown), r.Kind, r.Plan, when(r.Time)}
		},
		none: "None has been reported; a device does so only with the person's consent to `subscription`.",
	}
	cmd := s.leaf("subscriptions", "Show how each person's hosts are paid for", "subscriptions --team acme/eng",
		func(c *client, _ []string) error { return reports.show(c, query) })
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "only this person's")
	cmd.Flags().Var(filter{query, "team", "PATH"}, "team", "only those of people in this team, or one below it")
	return cmd
}

package ctl

import (
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

func (s *settings) keysList() *cobra.Command {
	query := url.Values{}
	keys := listing[admin.Key]{
		path:   "/keys",
		header: []string{"ID", "STATE", "PERSON", "TEAM", "HOSTNAME", "ACCOUNT", "CONSENT", "LAST UPLOAD"},
		row: func(k admin.Key) []string {
			return []string{
				k.ID, state(k.Revoked), k.Person, k.Team, k.Hostname, k.Account, commas(k.Consent.Categories), when(k.Used),
			}
		},
		none: "There are no keys yet; `halofy-agent login` makes one.",
	}
	cmd := s.leaf("list", "List account keys: one for each sign-in", "keys list --person ada@example.com",
		func(c *client, _ []string) error { return keys.show(c, query) })
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "only this person's")
	return cmd
}

func (s *settings) keysRevoke() *cobra.Command {
	return s.leaf("revoke KEY|EMAIL", "Revoke one account key, or all of a person's", "keys revoke ada@example.com",
		func(c *client, args []string) error {
			revocation := admin.Revocation{Key: args[0]}
			if strings.Contains(args[0], "@") {
				revocation = admin.Revocation{Person: args[0]}
			}
			revoked, err := post[admin.Revoked](c, "/keys/revoke", revocation)
			if err != nil {
				return err
			}
			return c.report(revoked, "Revoked %s.", count(revoked.Keys, "account key"))
		})
}

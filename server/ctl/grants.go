package ctl

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

func (s *settings) grantsList() *cobra.Command {
	query, all := url.Values{}, false
	grants := listing[admin.Grant]{
		path:   "/grants",
		header: []string{"ID", "STATE", "RULE", "PERSON", "HOSTNAME", "HOST", "USED", "EXPIRES", "REASON"},
		row: func(g admin.Grant) []string {
			used := ""
			if g.Uses > 0 {
				used = fmt.Sprint(g.Used, "/", g.Uses)
			}
			return []string{g.ID, string(g.State), g.Rule, g.Person, g.Hostname, g.Host, used, when(g.Expires), g.Reason}
		},
		none: "There is none to show; after a denial, `halofy-agent grant request ID` asks for one.",
	}
	cmd := s.leaf("list", "List the requests that wait, and the grants in force", "grants list --all",
		func(c *client, _ []string) error {
			query.Set("all", strconv.FormatBool(all))
			return grants.show(c, query)
		})
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "only this person's")
	cmd.Flags().BoolVar(&all, "all", false, "also those that are spent, expired, denied or revoked")
	return cmd
}

func (s *settings) grantsApprove() *cobra.Command {
	life, uses := lifetime{text: "1h", seconds: 3600}, 0
	cmd := s.leaf("approve ID", "Lift the rule for the account that asked",
		"grants approve grant_4fzq2mwhx7ab --for 30m --uses 3",
		func(c *client, args []string) error {
			g, err := post[admin.Grant](c, "/grants/approve", admin.Approval{ID: args[0], Lifetime: life.seconds, Uses: uses})
			if err != nil {
				return err
			}
			return c.report(g, "Approved %s: %s may pass the rule %s %s on %s, until %s.",
				g.ID, g.Person, g.Rule, count(g.Uses, "time"), g.Hostname, when(g.Expires))
		})
	cmd.Flags().Var(&life, "for", "how long it lasts, up to 7d")
	cmd.Flags().IntVar(&uses, "uses", 1, "let `N` calls through, up to 1000")
	return cmd
}

func (s *settings) grantsEnd(verb, short, done string) *cobra.Command {
	return s.leaf(verb+" ID", short, "grants "+verb+" grant_4fzq2mwhx7ab", func(c *client, args []string) error {
		g, err := post[admin.Grant](c, "/grants/"+url.PathEscape(args[0])+"/"+verb, nil)
		if err != nil {
			return err
		}
		return c.report(g, "%s %s: the rule %s holds for %s.", done, g.ID, g.Rule, g.Person)
	})
}

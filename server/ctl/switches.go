package ctl

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/policy/bundle"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
)

func (s *settings) switchesSet(position, short string) *cobra.Command {
	given := url.Values{}
	cmd := s.leaf(position+" NAME", short, "switches "+position+" adapter:codex --team acme/eng",
		func(c *client, args []string) error {
			return c.revise("/switches/"+position, bundle.Switch{Name: args[0], Team: given.Get("team")})
		})
	cmd.Long = short + ".\n\nThe switches are:\n  " + strings.Join(rollout.Switches(), "\n  ")
	cmd.Flags().Var(filter{given, "team", "TEAM"}, "team", "only for this team and those below it (default: everyone)")
	return cmd
}

func (s *settings) switchesList() *cobra.Command {
	return s.leaf("list", "List what is switched off", "switches list", func(c *client, _ []string) error {
		status, err := get[admin.Status](c, "/policy/status", nil)
		switch {
		case err != nil:
			return err
		case c.json:
			return c.printJSON(status.Switches)
		case len(status.Switches) == 0:
			c.remark("Nothing is switched off; `halofyctl switches off --help` names what can be.")
			return nil
		}
		return c.table(switchRows(status.Switches))
	})
}

func switchRows(switches []bundle.Switch) [][]string {
	rows := [][]string{{"SWITCH", "OFF FOR"}}
	for _, off := range switches {
		rows = append(rows, []string{off.Name, cmp.Or(off.Team, "everyone")})
	}
	return rows
}

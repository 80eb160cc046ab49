package ctl

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

func (s *settings) policyDiff() *cobra.Command {
	query := url.Values{}
	var staged, audit bool
	cmd := s.onFolder("diff", "Compare a folder with what is published, by rule and by line", "policy diff ./policy",
		func(cmd *cobra.Command, f *folder) error {
			team := protocol.FoldTeam(query.Get("team"))
			query.Del("team")
			if err := f.read(cmd.Context(), team); err != nil {
				return err
			}
			c, err := s.connect(cmd)
			if err != nil {
				return err
			}
			published, err := c.published(query, team)
			if err != nil {
				return err
			}
			layer, name := published.Release.Base, fmt.Sprint("revision ", published.Revision)
			switch {
			case team != "":
				layer, name = published.Release.Teams[team], "the layer of "+team+" in "+name
			case staged && published.Release.Stage == nil:
				return fmt.Errorf("%s has no stage; leave out --staged", name)
			case staged:
				layer, name = published.Release.Stage.Layer, "the stage of "+name
			}
			d, err := authoring.Diff(cmd.Context(), layer, bundle.Layer{Source: f.src, Audit: audit})
			switch {
			case err != nil:
				return err
			case f.json:
				return f.printJSON(struct {
					Revision int64 `json:"revision"`
					authoring.Difference
				}{published.Revision, d})
			}
			f.showDifference(d, name)
			return nil
		})
	cmd.Flags().Var(filter{query, "revision", "N"}, "revision", "compare with this revision, not the newest")
	cmd.Flags().Var(filter{query, "team", "TEAM"}, "team", "compare with this team's own layer, not the base")
	cmd.Flags().BoolVar(&staged, "staged", false, "compare with the stage, not the base")
	cmd.Flags().BoolVar(&audit, "audit", false, "as if the folder were published with --audit")
	cmd.MarkFlagsMutuallyExclusive("team", "staged")
	return cmd
}

// published returns a revision, once it knows that the teams exist: a misspelt
// one would otherwise pass for a team that nothing affects.
func (c *client) published(query url.Values, teams ...string) (admin.Revision, error) {
	unknown := map[string]bool{}
	for _, team := range teams {
		if team != "" {
			unknown[team] = true
		}
	}
	if len(unknown) > 0 {
		if err := each(c, "/teams", func(t admin.Team) { delete(unknown, t.Path) }); err != nil {
			return admin.Revision{}, err
		}
	}
	for _, team := range teams {
		if unknown[team] {
			return admin.Revision{}, fmt.Errorf("there is no team %s; see `halofyctl teams list`", team)
		}
	}
	return get[admin.Revision](c, "/policy", query)
}

func (f *folder) showDifference(d authoring.Difference, name string) {
	switch {
	case len(d.Rules)+len(d.Files) == 0:
		f.say("%s is the same as %s.", f.dir, name)
	case len(d.Rules) == 0:
		f.say("No rule differs from %s.", name)
	default:
		f.say("Compared with %s:", name)
	}
	var rows [][]string
	for _, r := range d.Rules {
		effect, where := cmp.Or(r.After, r.Before), r.Where()
		if r.Before != "" && r.Before != effect {
			effect = r.Before + " -> " + effect
		}
		if r.After != "" {
			where = f.where(r.Place)
		}
		rows = append(rows, []string{"  " + r.Change, cmp.Or(r.ID, "(no id)"), effect, where})
	}
	if f.tabulate(rows); d.Patch != "" {
		f.say("\n%s", strings.TrimSuffix(d.Patch, "\n"))
	}
}

package ctl

import (
	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

func (s *settings) holdsPlace() *cobra.Command {
	return s.leaf("place MATTER TEAM|EMAIL", "Keep the data of a person, or of a team's present members",
		"holds place case-17 ada@example.com", func(c *client, args []string) error {
			change, err := post[admin.HoldChange](c, "/holds", admin.NewHold{Matter: args[0], Scope: args[1]})
			if err != nil {
				return err
			}
			return c.report(change, "Placed %s.", count(change.People, "new hold"))
		})
}

func (s *settings) holdsList() *cobra.Command {
	return s.leaf("list", "List legal holds", "holds list", listing[admin.Hold]{
		path:   "/holds",
		header: []string{"MATTER", "PERSON", "PLACED", "BY"},
		row:    func(h admin.Hold) []string { return []string{h.Matter, h.Person, when(h.Placed), h.Actor} },
		none:   "Nobody is under a hold; `halofyctl holds place` makes one.",
	}.run)
}

func (s *settings) holdsRelease() *cobra.Command {
	var release admin.HoldRelease
	cmd := s.leaf("release MATTER", "End a matter's holds, so that retention deletes what they kept",
		"holds release case-17 --apply", func(c *client, args []string) error {
			release.Matter = args[0]
			change, err := post[admin.HoldChange](c, "/holds/release", release)
			if err != nil {
				return err
			}
			return c.previewed(change, change.Applied, "%s %s. Retention then deletes %s within a minute.",
				either(change.Applied, "Released", "This would release"), count(change.People, "hold"), byTable(change.Rows))
		})
	cmd.Flags().BoolVar(&release.Apply, "apply", false, "do it; without this, nothing is changed")
	return cmd
}

package ctl

import (
	"strconv"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

func (s *settings) peopleAdd() *cobra.Command {
	var teams []string
	cmd := s.leaf("add EMAIL", "Add a person, or add teams to one, and print their invitation link",
		"people add ada@example.com --team acme/eng", func(c *client, args []string) error {
			person, err := post[admin.Invited](c, "/people", admin.Membership{Email: args[0], Teams: teams})
			if err != nil {
				return err
			}
			c.remark("%s is in %s.", person.Email, commas(person.Teams))
			return c.reportInvitation(person)
		})
	return withTeams(cmd, &teams)
}

func (s *settings) peopleInvite() *cobra.Command {
	return s.leaf("invite EMAIL", "Print a link that sets a new password, and withdraw earlier links",
		"people invite ada@example.com", func(c *client, args []string) error {
			person, err := post[admin.Invited](c, "/people/invite", admin.Membership{Email: args[0]})
			if err != nil {
				return err
			}
			return c.reportInvitation(person)
		})
}

func (o output) reportInvitation(person admin.Invited) error {
	if person.Invitation == "" && !o.json {
		o.remark("They have a password already; `halofyctl people invite` lets them set another.")
		return nil
	}
	o.remark("Send them this link to set a password. It works once, until %s.", when(person.Expires))
	return o.report(person, "%s", person.Invitation)
}

func (s *settings) peopleMove() *cobra.Command {
	var teams []string
	cmd := s.leaf("move EMAIL", "Replace a person's teams; their devices follow at once",
		"people move ada@example.com --team acme/research", func(c *client, args []string) error {
			person, err := post[admin.Person](c, "/people/move", admin.Membership{Email: args[0], Teams: teams})
			if err != nil {
				return err
			}
			return c.report(person, "%s is in %s.", person.Email, commas(person.Teams))
		})
	return withTeams(cmd, &teams)
}

func withTeams(cmd *cobra.Command, teams *[]string) *cobra.Command {
	cmd.Flags().StringSliceVar(teams, "team", nil, "a team's `PATH`; repeat it for several, the default first")
	_ = cmd.MarkFlagRequired("team") // it fails only for a flag that does not exist
	return cmd
}

func (s *settings) peopleList() *cobra.Command {
	return s.leaf("list", "List people", "people list --json", listing[admin.Person]{
		path:   "/people",
		header: []string{"EMAIL", "TEAMS", "PASSWORD", "ADDED"},
		row: func(p admin.Person) []string {
			password := "not set"
			if p.HasPassword {
				password = "set"
			}
			return []string{p.Email, commas(p.Teams), password, when(p.Created)}
		},
		none: "There is nobody yet; add someone with `halofyctl people add`.",
	}.run)
}

func (s *settings) teamsList() *cobra.Command {
	return s.leaf("list", "List teams", "teams list", listing[admin.Team]{
		path:   "/teams",
		header: []string{"TEAM", "MEMBERS"},
		row:    func(t admin.Team) []string { return []string{t.Path, strconv.Itoa(t.Members)} },
		none:   "There are no teams yet; `halofyctl people add` makes a team on first use.",
	}.run)
}

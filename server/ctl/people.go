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
		if person.HasPassword {
			o.remark("They have a password already; `halofyctl people invite` lets them set another.")
		}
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

func (s *settings) peopleOffboard() *cobra.Command {
	return s.leaf("offboard EMAIL", "Shut a person out: revoke their keys, sessions, tokens and roles",
		"people offboard ada@example.com", func(c *client, args []string) error {
			done, err := post[admin.Offboarded](c, "/people/offboard", admin.Someone{Email: args[0]})
			if err != nil {
				return err
			}
			return c.report(done, "%s is offboarded, which revoked %s, %s and %s. What they shared is kept.",
				done.Email, count(done.Keys, "key"), count(done.Sessions, "session"), count(done.Tokens, "token"))
		})
}

func (s *settings) peopleReinstate() *cobra.Command {
	return s.aboutPerson("reinstate", "Let an offboarded person sign in again",
		"%s may sign in again. Their keys, tokens and any password stay revoked.")
}

func (s *settings) peopleUnlink() *cobra.Command {
	return s.aboutPerson("unlink", "Forget a person's account at the provider, after it was made anew",
		"The next account that signs in as %s becomes that person.")
}

func (s *settings) aboutPerson(verb, short, outcome string) *cobra.Command {
	return s.leaf(verb+" EMAIL", short, "people "+verb+" ada@example.com", func(c *client, args []string) error {
		person, err := post[admin.Person](c, "/people/"+verb, admin.Someone{Email: args[0]})
		if err != nil {
			return err
		}
		return c.report(person, outcome, person.Email)
	})
}

func withTeams(cmd *cobra.Command, teams *[]string) *cobra.Command {
	cmd.Flags().StringSliceVar(teams, "team", nil, "a team's `PATH`; repeat it for several, the default first")
	_ = cmd.MarkFlagRequired("team") // it fails only for a flag that does not exist
	return cmd
}

func (s *settings) peopleList() *cobra.Command {
	return s.leaf("list", "List people", "people list --json", listing[admin.Person]{
		path:   "/people",
		header: []string{"EMAIL", "TEAMS", "ROLE", "PASSWORD", "ADDED"},
		row: func(p admin.Person) []string {
			password := "not set"
			if p.HasPassword {
				password = "set"
			}
			role := p.Rights.String()
			if !p.Offboarded.IsZero() {
				role = "offboarded"
			}
			return []string{p.Email, commas(p.Teams), role, password, when(p.Created)}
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

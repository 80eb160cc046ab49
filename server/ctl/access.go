package ctl

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

// withRight adds the flags that say where a role holds, and whether it reads content.
func withRight(cmd *cobra.Command, right *admin.Right) *cobra.Command {
	cmd.Flags().Func("team", "the team's `PATH`, with those below it (default: the whole organization)",
		func(team string) error {
			// An unset shell variable must not turn one team into all.
			if right.Team = team; strings.TrimSpace(team) == "" {
				return errors.New("it is empty; leave the flag out for the whole organization")
			}
			return nil
		})
	cmd.Flags().BoolVar(&right.Content, "content", false, "also read the content of conversations there")
	return cmd
}

// withRole is withRight with a flag for the role, which may be one other than the three that administer.
func withRole(cmd *cobra.Command, right *admin.Right, other admin.Role) *cobra.Command {
	cmd.Flags().Var(choice{(*string)(&right.Role), []string{"owner", "admin", "auditor", string(other)}},
		"role", "the role")
	return withRight(cmd, right)
}

func (s *settings) rolesSet() *cobra.Command {
	var right admin.Right
	return withRight(s.leaf("set EMAIL ROLE", "Make a person owner, admin or auditor, or a member again",
		"roles set ada@example.com admin --team acme/eng", func(c *client, args []string) error {
			right.Role = admin.Role(args[1])
			person, err := post[admin.Person](c, "/people/role", admin.Assignment{Email: args[0], Right: right})
			if err != nil {
				return err
			}
			if person.Role != string(admin.Member) && strings.EqualFold(args[1], string(admin.Member)) {
				c.remark("What they still hold is in another team, or comes from a group; see `halofyctl groups list`.")
			}
			return c.report(person, "%s is %s.", person.Email, person.Rights)
		}), &right)
}

func (s *settings) rolesList() *cobra.Command {
	return s.leaf("list", "List the people who have a role", "roles list", func(c *client, _ []string) error {
		return listing[admin.Person]{
			path:   "/people",
			header: []string{"EMAIL", "ROLES"},
			row:    func(p admin.Person) []string { return []string{p.Email, p.Rights.String()} },
			none:   "Nobody has a role yet; give one with `halofyctl roles set`.",
		}.show(c, url.Values{"with_role": {"true"}})
	})
}

func (s *settings) groupsMap() *cobra.Command {
	return s.mapping("map", "Put a group's people in a team, or give them a role",
		"groups map engineers --team acme/eng\n  halofyctl groups map eng-leads --role admin --team acme/eng", "are")
}

func (s *settings) groupsUnmap() *cobra.Command {
	return s.mapping("unmap", "Remove what map gave", "groups unmap engineers --team acme/eng", "are no longer")
}

func (s *settings) mapping(verb, short, example, are string) *cobra.Command {
	right := admin.Right{Role: admin.Member}
	return withRole(s.leaf(verb+" GROUP", short, example, func(c *client, args []string) error {
		m, err := post[admin.Mapping](c, "/groups/"+verb, admin.Mapping{Group: args[0], Right: right})
		if err != nil {
			return err
		}
		if m.Role == admin.Member {
			return c.report(m, "From their next sign-in, the people of %s %s in %s.", m.Group, are, m.Team)
		}
		return c.report(m, "The people of %s %s %s.", m.Group, are, m.Right)
	}), &right, admin.Member)
}

func (s *settings) groupsList() *cobra.Command {
	return s.leaf("list", "List what groups give", "groups list", listing[admin.Mapping]{
		path:   "/groups",
		header: []string{"GROUP", "GIVES"},
		row:    func(m admin.Mapping) []string { return []string{m.Group, m.String()} },
		none:   "No group is mapped yet; map one with `halofyctl groups map`.",
	}.run)
}

func (s *settings) tokensNew() *cobra.Command {
	var right admin.Right
	expires := lifetime{text: "90d", seconds: 90 * 24 * 3600}
	cmd := s.leaf("new NAME", "Print a new API token, with some of your own rights",
		"tokens new reports --role auditor --team acme/eng --expires 30d", func(c *client, args []string) error {
			token, err := post[admin.APIToken](c, "/api-tokens",
				admin.NewAPIToken{Name: args[0], Right: right, Lifetime: expires.seconds})
			if err != nil {
				return err
			}
			c.remark("Token %s (%s) is shown only now. It expires %s.", token.ID, token.Right, when(token.Expires))
			return c.report(token, "%s", token.Secret)
		})
	cmd.Flags().Var(&expires, "expires", "how long it works, up to 366d")
	_ = withRole(cmd, &right, admin.Provisioner).MarkFlagRequired("role") // it fails only for a flag that does not exist
	return cmd
}

func (s *settings) tokensList() *cobra.Command {
	return s.leaf("list", "List your API tokens, or as an owner everyone's", "tokens list", listing[admin.APIToken]{
		path:   "/api-tokens",
		header: []string{"ID", "NAME", "STATE", "ROLE", "MAKER", "LAST USED", "EXPIRES"},
		row: func(t admin.APIToken) []string {
			return []string{
				t.ID, t.Name, tokenState(admin.Token{Expires: t.Expires, Revoked: t.Revoked}), t.String(),
				cmp.Or(t.Maker, "admin.token"), when(t.Used), when(t.Expires),
			}
		},
		none: "There are no API tokens yet; make one with `halofyctl tokens new`.",
	}.run)
}

func (s *settings) tokensRevoke() *cobra.Command {
	return s.leaf("revoke ID", "End an API token", "tokens revoke api_4fzq2mwhx7ab", func(c *client, args []string) error {
		token, err := post[admin.APIToken](c, "/api-tokens/"+url.PathEscape(args[0])+"/revoke", nil)
		if err != nil {
			return err
		}
		return c.report(token, "Revoked %s (%s).", token.ID, token.Name)
	})
}

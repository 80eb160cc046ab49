package ctl

import (
	"strconv"

	"github.com/spf13/cobra"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

func (s *settings) policyRollout() []*cobra.Command {
	plain := func(verb, short string) *cobra.Command {
		return s.leaf(verb, short, "policy "+verb, func(c *client, _ []string) error {
			return c.revise("/policy/"+verb, nil)
		})
	}
	return []*cobra.Command{
		s.policyPublish(), s.policyStage(), s.policyWithdraw(), s.policyRollback(), s.policyReissue(),
		plain("promote", "Put the stage in force for everyone"),
		plain("abort", "End the stage, and return its people to the base"),
		plain("rotate-key", "Replace the key that signs policy"),
		s.policyStatus(), s.policyHistory(), s.policyShow(), s.policyPull(),
	}
}

// revise asks for the next revision, and says what it is.
func (c *client) revise(path string, request any) error {
	done, err := post[admin.Policy](c, path, request)
	switch {
	case err != nil:
		return err
	case done.Unchanged:
		return c.report(done, "Nothing changed: %s.", done.Summary)
	}
	err = c.report(done, "Revision %d: %s.", done.Revision, done.Summary)
	for _, note := range done.Notes {
		c.remark("%s", note)
	}
	return err
}

func (s *settings) policyPublish() *cobra.Command {
	var request admin.Publish
	var audience admin.Audience
	var team string
	var cmd *cobra.Command
	cmd = s.leaf("publish DIR", "Check, test, sign and deliver a folder of Rego",
		"policy publish ./policy --stage acme/eng", func(c *client, args []string) (err error) {
			// What counts is that a flag was given: an empty one must not mean everyone.
			if cmd.Flags().Changed("stage") || cmd.Flags().Changed("percent") {
				request.Stage = &audience
			}
			if cmd.Flags().Changed("team") {
				request.Team = &team
			}
			if request.Files, err = bundle.ReadDir(args[0]); err != nil {
				return err
			}
			if err = c.revise("/policy", request); err == nil && !c.json {
				(&folder{output: c.output, dir: args[0], src: request.Files}).warn(cmd.Context())
			}
			return err
		})
	cmd.Long = cmd.Short + ".\n\nThe files add to the default policy, and replace those that were published before.\n" +
		"Publishing for everyone ends a running stage."
	flags := cmd.Flags()
	flags.BoolVar(&request.Audit, "audit", false, "record what the rules find, and enforce none of them")
	flags.StringArrayVar(&audience.Teams, "stage", nil, "roll it out to this `TEAM` first; may be repeated")
	audience.Percent = flags.Int("percent", 0, "roll it out to `N` in 100 people first")
	flags.StringVar(&team, "team", "", "publish it as this `TEAM`'s own layer, which can only add objections")
	cmd.MarkFlagsMutuallyExclusive("team", "stage")
	cmd.MarkFlagsMutuallyExclusive("team", "percent")
	return cmd
}

func (s *settings) policyStage() *cobra.Command {
	var audience admin.Audience
	var percent int
	var noTeams bool
	var cmd *cobra.Command
	cmd = s.leaf("stage", "Widen or narrow the stage", "policy stage --percent 50", func(c *client, _ []string) error {
		if cmd.Flags().Changed("percent") {
			audience.Percent = &percent
		}
		if noTeams {
			audience.Teams = []string{}
		}
		return c.revise("/policy/stage", audience)
	})
	cmd.Long = cmd.Short + ".\n\nThe teams and the percentage each stay as they are, unless given."
	flags := cmd.Flags()
	flags.StringArrayVar(&audience.Teams, "team", nil, "cover this `TEAM`, in place of the earlier ones; may be repeated")
	flags.BoolVar(&noTeams, "no-teams", false, "cover no team as a whole")
	flags.IntVar(&percent, "percent", 0, "cover `N` in 100 of the other people")
	cmd.MarkFlagsOneRequired("team", "no-teams", "percent")
	cmd.MarkFlagsMutuallyExclusive("team", "no-teams")
	return cmd
}

func (s *settings) policyWithdraw() *cobra.Command {
	var request admin.Withdrawal
	cmd := s.leaf("withdraw", "Remove a team's own layer", "policy withdraw --team acme/eng",
		func(c *client, _ []string) error { return c.revise("/policy/withdraw", request) })
	cmd.Flags().StringVar(&request.Team, "team", "", "the `TEAM`")
	cmd.MarkFlagsOneRequired("team")
	return cmd
}

func (s *settings) policyRollback() *cobra.Command {
	cmd := s.leaf("rollback [REVISION]", "Publish earlier rules again, as a higher revision", "policy rollback",
		func(c *client, args []string) error {
			var request admin.Rollback
			if len(args) > 0 {
				number, err := strconv.ParseInt(args[0], 10, 64)
				if err != nil {
					return command.Usage("%q is not a revision; take a number from `halofyctl policy history`", args[0])
				}
				request.Revision = &number
			}
			return c.revise("/policy/rollback", request)
		})
	cmd.Long = cmd.Short + ".\n\nWithout a revision it undoes the last change to the rules, and each further rollback " +
		"the one before.\nRevision 0 is the default policy alone. Switches stay as they are."
	return cmd
}

func (s *settings) policyReissue() *cobra.Command {
	var request admin.Reissue
	cmd := s.leaf("reissue", "Deliver what is in force again, as a higher revision", "policy reissue --above 20000",
		func(c *client, _ []string) error { return c.revise("/policy/reissue", request) })
	cmd.Flags().Int64Var(&request.Above, "above", 0, "go past this `REVISION`, which a device that is ahead has")
	return cmd
}

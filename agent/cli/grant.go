package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
)

func (a *app) grant() *cobra.Command {
	group := &cobra.Command{
		Use:     "grant",
		Short:   "Ask for an exception to a rule, or list yours",
		Example: "  halofy-agent grant request 3f2a9c1b7e --reason 'tearing down my own sandbox'",
	}
	group.AddCommand(a.grantRequest(), a.grantList())
	return group
}

func (a *app) grantRequest() *cobra.Command {
	var plea control.Plea
	cmd := &cobra.Command{
		Use:   "request [ID]",
		Short: "Ask for an exception to the rule behind a denial",
		Long: "ID is the one that the denial showed; without it, the latest. An administrator approves the request,\n" +
			"or you do in the browser if the rule allows that. They see the rule, the tool's name and your reason.",
		Example: "  halofy-agent grant request 3f2a9c1b7e --reason 'tearing down my own sandbox'",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			if plea.Decision = decisionID(args); len(plea.Reason) > protocol.MaxReason {
				return command.Usage("the reason is over %d bytes", protocol.MaxReason)
			}
			if err := a.handOverDecisions(ctx); err != nil {
				return err
			}
			tickets, err := control.RequestGrant.Call(ctx, a.service, plea)
			if err != nil {
				return err
			} else if a.json {
				return command.JSON(a.cmd.OutOrStdout(), tickets)
			}
			for _, t := range tickets {
				a.say("Asked for an exception to %s, as %s.", t.Rule, t.ID)
				if t.URL != "" {
					a.say("You may approve it yourself:\n\n    %s\n", t.URL)
				} else {
					a.say("An administrator approves it with `halofyctl grants approve %s`.", t.ID)
				}
			}
			a.say("Once `halofy-agent grant list` shows it, have the coding agent try again.")
			return nil
		}),
	}
	cmd.Flags().StringVar(&plea.Reason, "reason", "", "why you need it, for whoever approves")
	return a.withJSON(cmd)
}

func (a *app) grantList() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the grants that this account can use",
		Example: "  halofy-agent grant list",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			facts, err := control.Report.Call(ctx, a.service, false)
			if err != nil {
				return err
			}
			grants := append([]protocol.Grant{}, facts.Accounts[0].Grants...)
			for i, g := range grants {
				grants[i].Uses -= facts.Accounts[0].GrantUses[g.ID]
			}
			grants = slices.DeleteFunc(grants, func(g protocol.Grant) bool { return g.Uses <= 0 || time.Now().After(g.Expires) })
			if a.json {
				return command.JSON(a.cmd.OutOrStdout(), grants)
			}
			if len(grants) == 0 {
				a.say("You have no grant that can be used.")
			}
			for _, g := range grants {
				a.say("%s lifts %s: %s left, for %s.",
					g.ID, g.Rule, health.Count(g.Uses, "use"), health.Span(time.Until(g.Expires)))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON, with the uses that are left")
	return cmd
}

package ctl

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

func (s *settings) budgetSet() *cobra.Command {
	var b admin.NewBudget
	var grace lifetime
	counting := "all"
	cmd := s.leaf("set TEAM|EMAIL DOLLARS", "Set a limit, in place of the same one; 0 blocks new work",
		"budget set acme/eng 2000 --per month\n"+
			"  halofyctl budget set acme 50 --per day --each --count api-key --grace 1h\n"+
			"  halofyctl budget set ada@example.com none --tokens 20M --per week",
		func(c *client, args []string) error {
			if !strings.EqualFold(args[1], "none") {
				micros, err := dollarsArgument(args[1])
				if err != nil {
					return err
				}
				b.Micros = &micros
			}
			b.Scope, b.Grace, b.APIKeyOnly = args[0], grace.seconds, counting == event.ByAPIKey
			budget, err := post[admin.Budget](c, "/budgets", b)
			if err != nil {
				return err
			}
			return c.reportBudgets(budget, budget)
		})
	b.Per = "month"
	flags := cmd.Flags()
	flags.Var(periodFlag(&b.Per), "per", "when it starts afresh, in the server's time zone")
	flags.Var(amount{&b.Tokens, "N", admin.ParseTokens}, "tokens", `cap tokens too; with DOLLARS as "none", only tokens`)
	flags.BoolVar(&b.Each, "each", false, "give every member of the team this much, rather than all together")
	flags.Var(choice{&counting, []string{"all", event.ByAPIKey}}, "count", "api-key leaves out use under a subscription")
	flags.Var(&grace, "grace", "let work go on for this long while the server cannot be reached")
	flags.BoolVar(&b.WarnOnly, "warn-only", false, "warn, and never refuse")
	flags.Var(amount{&b.ReserveMicros, "DOLLARS", admin.ParseDollars}, "reserve",
		"what a turn holds while it runs (default: 1% of the limit, from $0.01 to $1)")
	flags.Var(amount{&b.ReserveTokens, "N", admin.ParseTokens}, "reserve-tokens", "likewise (default: 1%, from 1k to 1M)")
	return cmd
}

func dollarsArgument(text string) (int64, error) {
	micros, err := admin.ParseDollars(text)
	if err != nil {
		return 0, command.Usage("the amount %q is not clear: %w", text, err)
	}
	return micros, nil
}

func periodFlag(per *string) choice { return choice{per, []string{"day", "week", "month"}} }

// naming adds the flags that pick one of a scope's budgets, and returns what reads them.
func naming(cmd *cobra.Command) func(scope string) admin.BudgetName {
	var name admin.BudgetName
	cmd.Flags().Var(periodFlag(&name.Per), "per", "which budget, if there are several")
	each := cmd.Flags().Bool("each", false, "the one for each member; --each=false is the one that they share")
	return func(scope string) admin.BudgetName {
		if name.Scope = scope; cmd.Flags().Changed("each") {
			name.Each = each
		}
		return name
	}
}

func (s *settings) budgetRaise() *cobra.Command {
	var name func(string) admin.BudgetName
	var lasts lifetime
	var tokens *int64
	person := url.Values{}
	cmd := s.leaf("raise TEAM|EMAIL|ID DOLLARS", "Add to a limit for a while, in place of the last raise; 0 ends it",
		"budget raise acme/eng 500\n  halofyctl budget raise acme 25 --per day --person ada@example.com --for 4h",
		func(c *client, args []string) error {
			micros, err := dollarsArgument(args[1])
			if err != nil {
				return err
			}
			budget, err := post[admin.Budget](c, "/budgets/raise", admin.NewRaise{
				BudgetName: name(args[0]), Amount: protocol.Amount{Micros: micros, Tokens: *cmp.Or(tokens, new(int64))},
				Person: person.Get("person"), Lifetime: lasts.seconds,
			})
			if err != nil {
				return err
			}
			return c.reportBudgets(budget, budget)
		})
	name = naming(cmd)
	cmd.Flags().Var(&lasts, "for", "how long it lasts (default: until the limit resets)")
	cmd.Flags().Var(amount{&tokens, "N", admin.ParseTokens}, "tokens", "add this many tokens")
	cmd.Flags().Var(filter{person, "person", "EMAIL"}, "person", "only for this member, in a budget set with --each")
	return cmd
}

func (s *settings) budgetRemove() *cobra.Command {
	var name func(string) admin.BudgetName
	cmd := s.leaf("remove TEAM|EMAIL|ID", "Lift a limit", "budget remove acme/eng --per day",
		func(c *client, args []string) error {
			limit, err := post[protocol.Limit](c, "/budgets/remove", name(args[0]))
			if err != nil {
				return err
			}
			return c.report(limit, "Lifted the limit on %s of %s.", limit.Scope, terms(limit))
		})
	name = naming(cmd)
	return cmd
}

func (s *settings) budgetShow() *cobra.Command {
	return s.leaf("show TEAM|EMAIL|ID", "Show every limit that applies, with those of the teams above",
		"budget show ada@example.com", func(c *client, args []string) error {
			page, err := get[admin.Page[admin.Budget]](c, "/budgets", url.Values{"scope": {args[0]}})
			if err != nil {
				return err
			}
			if len(page.Items) == 0 {
				c.remark("No limit applies to %s.", args[0])
			}
			return c.reportBudgets(page.Items, page.Items...)
		})
}

func (s *settings) budgetList() *cobra.Command {
	return s.leaf("list", "List budgets, and what is spent of them", "budget list", listing[admin.Budget]{
		path:   "/budgets",
		header: []string{"ID", "SCOPE", "LIMIT", "SPENT (API-EQUIVALENT)", "RESETS", "NOTES"},
		row: func(b admin.Budget) []string {
			return []string{b.ID, b.Scope, terms(b.Limit), spent(b), zoned(b.Resets), notes(b)}
		},
		none: "There are no budgets yet; set one with `halofyctl budget set`.",
	}.run)
}

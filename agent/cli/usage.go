package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/collectors/history"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
)

func (a *app) usage() *cobra.Command {
	var local bool
	var per string
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show your tokens, their cost and your limits",
		Long: "Ask the server what you have used on all your devices, and how your limits stand.\n" +
			"With --history, add up the transcripts on this device instead: that needs no sign-in, and sends nothing.",
		Example: "  halofy-agent usage --per week\n  halofy-agent usage --history",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			switch {
			case local:
				return a.showHistory(ctx)
			case !slices.Contains([]string{"day", "week", "month"}, per):
				return command.Usage("--per is day, week or month, not %q", per)
			}
			return a.asCompanion(ctx, func() error {
				usage, err := control.Usage.Call(ctx, a.service, protocol.UsageQuery{Per: per})
				if err != nil {
					if !a.json {
						a.showKnownLimits(ctx)
					}
					return err
				}
				return report(a, usage, a.showUsage)
			})
		}),
	}
	cmd.Flags().BoolVar(&local, "history", false, "total this account's transcripts, by day")
	cmd.Flags().StringVar(&per, "per", "month", "the current day, week or month")
	cmd.MarkFlagsMutuallyExclusive("history", "per")
	return a.withJSON(cmd)
}

func (a *app) showUsage(r protocol.UsageReport) {
	if r.Total.Responses == 0 {
		a.say("No usage since %s.", r.Since.Format("Mon 2 Jan"))
	} else {
		a.say("Since %s:\n", r.Since.Format("Mon 2 Jan"))
		rows := [][]string{slices.Concat([]string{"HOST", "MODEL"}, tokenHeadings(), []string{"API-EQUIVALENT"})}
		for _, row := range append(r.Rows, protocol.UsageRow{Host: "Total", Totals: r.Total}) {
			cost := protocol.Dollars(row.Micros)
			if row.Unpriced == row.Responses {
				cost = "unpriced"
			}
			rows = append(rows, slices.Concat([]string{row.Host, row.Model}, tokenCells(row.Totals), []string{cost}))
		}
		a.table(2, rows)
		a.say("\nThe cost is an estimate at API prices.")
	}
	if r.Total.SubscriptionMicros > 0 {
		a.say("A subscription paid for %s of it.", protocol.Dollars(r.Total.SubscriptionMicros))
	}
	if r.Total.Unpriced > 0 {
		a.say("It leaves out %s whose model has no price.", health.Count(int(r.Total.Unpriced), "response"))
	}
	a.sayGaps(r.Total)
	for _, b := range r.Limits {
		a.say("\n%s", describeBalance(b))
	}
}

// showKnownLimits says what the device knows without the server.
func (a *app) showKnownLimits(ctx context.Context) {
	for _, b := range a.gather(ctx, false).Accounts[0].Budget.Limits {
		if b.Resets.After(time.Now()) {
			a.say("As far as this device knows: %s", describeBalance(b))
		}
	}
}

func describeBalance(b protocol.Balance) string {
	text := fmt.Sprintf("Limit of %s, per %s:", b.Scope, b.Per)
	if b.Each {
		text = fmt.Sprintf("Limit of each member of %s, per %s:", b.Scope, b.Per)
	}
	if b.Micros != nil {
		text += fmt.Sprintf(" %s of %s spent.", protocol.Dollars(b.Spent.Micros), protocol.Dollars(*b.Micros))
	}
	if b.Tokens != nil {
		text += fmt.Sprintf(" %s of %s tokens used.", humanize.Comma(b.Spent.Tokens), humanize.Comma(*b.Tokens))
	}
	if b.APIKeyOnly {
		text += " Subscription use does not count."
	}
	if b.WarnOnly {
		text += " It only warns."
	}
	return text + " Resets " + b.Resets.Format("Mon 2 Jan 15:04") + " " + b.Zone + "."
}

func (a *app) showHistory(ctx context.Context) error {
	report, err := history.Total(ctx, a.companion.Adapters.Profiles(), time.Time{})
	switch {
	case err != nil:
		return err
	case a.json:
		return command.JSON(a.cmd.OutOrStdout(), report)
	case len(report.Rows) == 0:
		a.say("No usage was found in this account's transcripts.")
	default:
		rows := [][]string{append([]string{"DAY", "HOST", "MODEL"}, tokenHeadings()...)}
		for _, row := range append(report.Rows, history.Row{Day: "Total", Totals: report.Total}) {
			rows = append(rows, append([]string{row.Day, row.Host, row.Model}, tokenCells(row.Totals)...))
		}
		a.table(3, rows)
		a.say("\nFrom %s on this device. Nothing was sent.", health.Count(report.Files, "transcript"))
	}
	a.sayGaps(report.Total)
	for _, unreadable := range report.Unreadable {
		a.say("Left out, as it could not be read: %s", unreadable)
	}
	return nil
}

func (a *app) sayGaps(t protocol.Totals) {
	if t.Gaps > 0 {
		a.say("Some usage was not recorded by its host, in %s.", health.Count(int(t.Gaps), "place"))
	}
}

func tokenHeadings() []string { return []string{"INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT"} }

func tokenCells(t protocol.Totals) []string {
	return []string{
		humanize.Comma(t.Input), humanize.Comma(t.CacheRead), humanize.Comma(t.CacheWrite),
		humanize.Comma(t.Output),
	}
}

package ctl

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

func (s *settings) usage() *cobra.Command {
	query := url.Values{}
	var by []string
	var asCSV bool
	cmd := s.leaf("usage", "Add up tokens, and what they would cost at API prices",
		"usage --by team,model --period month\n  halofyctl usage --by person,billing --period 2027-01 --csv > january.csv",
		func(c *client, _ []string) error {
			if asCSV && c.json {
				return command.Usage("--csv and --json do not go together; choose one")
			}
			for i := range by {
				if err := (choice{&by[i], admin.Dimensions()}).Set(by[i]); err != nil {
					return command.Usage("usage cannot be split by %q; %w", by[i], err)
				}
			}
			query["by"] = by
			report, err := get[admin.Usage](c, "/usage", query)
			switch {
			case err != nil:
				return err
			case c.json:
				return c.printJSON(report)
			case asCSV:
				return c.csv(usageCSV(report, by), len(by))
			}
			return c.usageTable(report, by)
		})
	cmd.Flags().StringSliceVar(&by, "by", []string{"person"},
		"split by a `LIST` of "+strings.Join(admin.Dimensions(), ", "))
	cmd.Flags().BoolVar(&asCSV, "csv", false, "report in CSV, for a spreadsheet")
	for _, flag := range [][3]string{
		{"person", "EMAIL", "only this person's"},
		{"team", "PATH", "only what was used in this team, or one below it"},
		{"host", "HOST", "only in this host, such as claude-code"},
		{"model", "MODEL", "only of this model, named as the host reports it"},
		{"provider", "NAME", "only through this provider"},
		{"billing", "KIND", "only what was paid for in this way: api-key, subscription or unknown"},
		{"period", "PERIOD", "only the current day, week or month, or a month such as 2027-01"},
		{"since", "DATE", "only from this day on, in the server's time zone: 2027-01-31, or 7d for a week ago"},
		{"until", "DATE", "only before this day"},
	} {
		cmd.Flags().Var(filter{query, flag[0], flag[1]}, flag[0], flag[2])
	}
	cmd.MarkFlagsMutuallyExclusive("period", "since")
	cmd.MarkFlagsMutuallyExclusive("period", "until")
	return cmd
}

// usageCells writes one row. A figure that nothing is known of gets a word, and not a zero.
type usageCells struct {
	number, money     func(int64) string
	unknown, unpriced string
}

func (u usageCells) of(row admin.UsageRow, by []string) (cells []string) {
	for _, dimension := range by {
		cells = append(cells, *row.Field(dimension))
	}
	number, money := u.number, u.money
	switch {
	case row.Responses == 0 && row.Gaps > 0:
		number = func(int64) string { return u.unknown }
		money = number
	case row.Responses > 0 && row.Responses == row.Unpriced:
		money = func(int64) string { return u.unpriced }
	}
	return append(cells, number(row.Responses), number(row.Input), number(row.CacheRead), number(row.CacheWrite),
		number(row.Output), money(row.Micros), money(row.APIKeyMicros), money(row.SubscriptionMicros),
		money(row.UnknownMicros), u.number(row.Unpriced), u.number(row.Gaps))
}

func usageCSV(report admin.Usage, by []string) [][]string {
	cells := usageCells{
		number: func(n int64) string { return strconv.FormatInt(n, 10) },
		money:  func(micros int64) string { return fmt.Sprintf("%d.%06d", micros/prices.Dollar, micros%prices.Dollar) },
	}
	rows := [][]string{slices.Concat(by, []string{
		"responses", "input", "cache_read", "cache_write", "output", "api_equivalent_usd",
		"api_key_usd", "subscription_usd", "unknown_billing_usd", "unpriced_responses", "gaps",
	})}
	for _, row := range report.Rows {
		rows = append(rows, cells.of(row, by))
	}
	return rows
}

func (o output) usageTable(report admin.Usage, by []string) error {
	if len(report.Rows) == 0 {
		o.remark("No usage is recorded for that. %s", days(report))
		return nil
	}
	cells := usageCells{humanize.Comma, protocol.Dollars, admin.Unknown, "unpriced"}
	rows := [][]string{slices.Concat(strings.Fields(strings.ToUpper(strings.Join(by, " "))), []string{
		"RESPONSES", "INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "API-EQUIVALENT",
		"BY API KEY", "BY SUBSCRIPTION", "BY UNKNOWN", "UNPRICED", "GAPS",
	})}
	for _, row := range report.Rows {
		rows = append(rows, cells.of(row, by))
	}
	if len(report.Rows) > 1 {
		total := admin.UsageRow{Spend: report.Total}
		*total.Field(by[0]) = "total"
		rows = append(rows, cells.of(total, by))
	}
	if err := o.figures(rows, len(by)); err != nil {
		return err
	}
	o.remark("%s Amounts are estimates at API prices, not an invoice.", days(report))
	if n := report.Total.Unpriced; n > 0 {
		o.remark("They leave out %s; `halofyctl prices list` names the models.", count(n, "unpriced response"))
	}
	if n := report.Total.Gaps; n > 0 {
		o.remark("Usage is missing at %s; see `halofyctl events export --type gap`.", count(n, "gap"))
	}
	return nil
}

// days says which days a report covers.
func days(report admin.Usage) string {
	text := "All days"
	if report.Since != "" {
		text += " from " + report.Since
	}
	if until, err := time.Parse(time.DateOnly, report.Until); err == nil {
		text += " through " + until.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	return text + ", in " + report.Zone + "."
}

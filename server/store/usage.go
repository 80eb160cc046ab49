package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// MaxUsageRows is the most rows in one report.
const MaxUsageRows = 250_000

// Usage adds usage up.
func (s *Store) Usage(ctx context.Context, q admin.UsageQuery) (admin.Usage, error) {
	c := s.reading(ctx)
	k, err := c.calendar()
	if err != nil {
		return admin.Usage{}, err
	}
	return c.usage(k, q)
}

// OwnUsage returns a person's usage in the current period, and how their limits stand.
func (s *Store) OwnUsage(ctx context.Context, a Account, q protocol.UsageQuery) (own protocol.UsageReport, err error) {
	c, per := s.reading(ctx), cmp.Or(q.Per, "month")
	k, err := c.calendar()
	if err != nil {
		return own, err
	}
	first, _, err := k.period(per, timeOf(c.now))
	if err != nil {
		return own, err
	}
	usage, err := c.usage(k, admin.UsageQuery{By: []string{"host", "model"}, Person: a.Person.Email, Period: per})
	if err != nil {
		return own, err
	}
	own = protocol.UsageReport{Since: k.start(first), Rows: []protocol.UsageRow{}, Total: usage.Total.Totals}
	for _, row := range usage.Rows {
		own.Rows = append(own.Rows, protocol.UsageRow{Host: row.Host, Model: row.Model, Totals: row.Totals})
	}
	limits, err := c.limitsOf(a.person, a.Person.Email, a.Person.Team)
	if err == nil {
		own.Limits, err = c.balances(limits)
	}
	return own, err
}

// byBilling is sums by how the usage was paid for.
type byBilling map[string]sums

// spend rounds only now, so that a total is exact however it is split.
func (b byBilling) spend() admin.Spend {
	var all sums
	for _, s := range b {
		all = all.plus(1, s)
	}
	return admin.Spend{
		Totals: protocol.Totals{
			Input: all.input, CacheRead: all.cacheRead, CacheWrite: all.cacheWrite, Output: all.output,
			Responses: all.responses, Unpriced: all.unpriced, Gaps: all.gaps,
			Micros: all.cost.Total(), SubscriptionMicros: b[event.BySubscription].cost.Total(),
		},
		APIKeyMicros: b[event.ByAPIKey].cost.Total(), UnknownMicros: b[admin.Unknown].cost.Total(),
	}
}

func (c conn) usage(k calendar, q admin.UsageQuery) (report admin.Usage, err error) {
	report = admin.Usage{Rows: []admin.UsageRow{}, Zone: k.zone.String()}
	if report.Since, report.Until, err = k.span(q, timeOf(c.now)); err != nil {
		return report, err
	}
	w, err := c.usageFilter(q, report.Since, report.Until)
	if err != nil {
		return report, err
	}
	groups, err := grouping(q.By)
	if err != nil {
		return report, err
	}
	// The query splits every row by billing as well. The parts follow one another.
	var next, last admin.UsageRow
	var billing string
	var part sums
	var fields []any
	for _, dimension := range q.By {
		fields = append(fields, next.Field(dimension))
	}
	fields = slices.Concat(fields, []any{&billing}, part.fields())
	total, current := byBilling{}, byBilling{}
	err = c.each(func(row scanner) error {
		if err := row.Scan(fields...); err != nil {
			return err
		}
		if len(report.Rows) == 0 || next != last {
			last, report.Rows = next, append(report.Rows, next)
			clear(current)
		}
		if len(report.Rows) > MaxUsageRows {
			return admin.Refuse(protocol.TooLarge, "the report has over %d rows; ask for less time or fewer splits",
				MaxUsageRows)
		}
		total[billing], current[billing] = total[billing].plus(1, part), current[billing].plus(1, part)
		report.Rows[len(report.Rows)-1].Spend = current.spend()
		return nil
	}, `SELECT `+groups+`, `+eachColumn(sumColumns, `sum(%)`)+` FROM person_days LEFT JOIN people p ON p.id = person`+
		w.where()+` GROUP BY `+groups+` ORDER BY `+groups, w.args...)
	report.Total = total.spend()
	return report, err
}

// grouping returns the SQL for some dimensions, and then for billing.
func grouping(by []string) (string, error) {
	var columns []string
	for i, dimension := range by {
		if !slices.Contains(admin.Dimensions(), dimension) || slices.Contains(by[:i], dimension) {
			return "", admin.Refuse(protocol.InvalidRequest, "usage cannot be split by %.40q, or not twice; use %s",
				dimension, strings.Join(admin.Dimensions(), ", "))
		}
		special := map[string]string{
			"person": `coalesce(email, 'erased')`, "team": `team`, "day": `day`, "month": `substr(day, 1, 7)`,
		}
		columns = append(columns, cmp.Or(special[dimension], `coalesce(nullif(`+dimension+`, ''), '`+admin.Unknown+`')`))
	}
	return strings.Join(append(columns, `billing`), ", "), nil
}

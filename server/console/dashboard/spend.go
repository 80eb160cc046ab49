package dashboard

import (
	"cmp"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/console/chart"
	"halofy-agent/server/prices"
	"halofy-agent/server/store"
)

const monthLayout = "2006-01"

func usage(v *visit) data {
	q := query[admin.SpendingQuery](v)
	spent := get[admin.Spending](v, "/spending", q)
	month, _ := time.Parse(monthLayout, spent.Month)
	shown := data{
		"Spent": spent, "Chart": newSpendChart(spent, nil), "Month": month.Format("January 2006"),
		"Earlier": month.AddDate(0, -1, 0).Format(monthLayout), "Later": "",
		"Tokens": spent.Total.Input + spent.Total.CacheRead + spent.Total.CacheWrite + spent.Total.Output,
	}
	if later := month.AddDate(0, 1, 0).Format(monthLayout); later <= spent.Today {
		shown["Later"] = later
	}
	return shown
}

func budgets(v *visit) data {
	q := query[admin.BudgetQuery](v)
	q.Brief = true
	page := list[admin.Budget](v, "/budgets", q, pageSize)
	return data{"Budgets": meters(page.Items), "Next": page.Next}
}

func subscriptions(v *visit) data {
	q := query[admin.SubscriptionQuery](v)
	return data{
		"Plans":   get[admin.Plans](v, "/plans", admin.TeamQuery{Team: q.Team}).Plans,
		"Reports": list[admin.Subscription](v, "/subscriptions", q, pageSize),
	}
}

// meter is a budget, with how much of it is used.
type meter struct {
	admin.Budget
	Used int // in percent of whichever cap is nearer, rounded down
	Tone string
}

func meters(budgets []admin.Budget) (all []meter) {
	for _, b := range budgets {
		m := meter{Budget: b, Tone: "info"}
		for _, limit := range []struct {
			spent int64
			most  *int64
		}{{b.Spent.Micros, b.Micros}, {b.Spent.Tokens, b.Tokens}} {
			if limit.most != nil && *limit.most == 0 {
				m.Used = max(m.Used, 100)
			} else if limit.most != nil {
				m.Used = max(m.Used, int(100*float64(limit.spent)/float64(*limit.most)))
			}
		}
		if m.Used >= 100 {
			m.Tone = "bad"
		} else if m.Used >= store.WarningPercent {
			m.Tone = "warn"
		}
		all = append(all, m)
	}
	return all
}

// teamBudgets returns the budgets that whole teams share, in and below some teams.
func teamBudgets(v *visit, tops []string) []admin.Budget {
	all := first[admin.Budget](v, "/budgets", admin.BudgetQuery{Shared: true, Brief: true}, admin.MaxPage).Items
	return slices.DeleteFunc(all, func(b admin.Budget) bool {
		return !slices.ContainsFunc(tops, func(top string) bool { return protocol.Inherits(b.Scope, top) })
	})
}

func fullest(budgets []admin.Budget) []meter {
	all := meters(budgets)
	slices.SortStableFunc(all, func(a, b meter) int { return cmp.Compare(b.Used, a.Used) })
	return all[:min(len(all), glance-1)]
}

// spendChart draws a month: each day's spend as a bar, or the running total against a budget.
type spendChart struct {
	chart.Slots
	Days           []spendDay
	Daily, Running chart.Scale
	Totals         []int64 // up to each day, as far as today
	Total          int64
	Budget         *admin.Budget // the monthly one in dollars that all of this spend counts against, if any
}

// spendDay is one day of a chart.
type spendDay struct {
	Name            string
	Labelled, Past  bool
	Micros, Metered int64 // the latter is without what subscriptions paid for
}

func newSpendChart(spent admin.Spending, budgets []admin.Budget) spendChart {
	month, _ := time.Parse(monthLayout, spent.Month)
	c, highest, limit := spendChart{}, int64(0), int64(0)
	for _, b := range budgets {
		if b.Per == "month" && b.Micros != nil && slices.Equal(spent.Tops, []string{b.Scope}) {
			c.Budget, limit = &b, *b.Micros
		}
	}
	for date := month; date.Month() == month.Month(); date = date.AddDate(0, 0, 1) {
		name := date.Format(time.DateOnly)
		day := spendDay{Name: date.Format("Jan 2"), Labelled: date.Day()%7 == 1, Past: name <= spent.Today}
		if i := slices.IndexFunc(spent.Days, func(row admin.UsageRow) bool { return row.Day == name }); i >= 0 {
			day.Micros, day.Metered = spent.Days[i].Micros, spent.Days[i].Micros-spent.Days[i].SubscriptionMicros
		}
		if c.Budget != nil && c.Budget.APIKeyOnly {
			c.Total += day.Metered
		} else {
			c.Total += day.Micros
		}
		if day.Past {
			c.Totals = append(c.Totals, c.Total)
		}
		c.Days, highest = append(c.Days, day), max(highest, day.Micros)
	}
	const cent = prices.Dollar / 100
	c.Slots = chart.Slots(len(c.Days))
	c.Daily, c.Running = chart.NewScale(highest, cent), chart.NewScale(max(c.Total, limit), cent)
	return c
}

// Today returns where the running total ends.
func (c spendChart) Today() float64 { return c.Middle(len(c.Totals) - 1) }

package ctl

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// reportBudgets prints value as JSON if that was asked for, and otherwise the budgets in words.
func (o output) reportBudgets(value any, budgets ...admin.Budget) error {
	if o.json {
		return o.printJSON(value)
	}
	for i, b := range budgets {
		if i > 0 {
			fmt.Fprintln(o.stdout)
		}
		if err := o.table(budgetRows(b)); err != nil {
			return err
		}
	}
	return nil
}

func budgetRows(b admin.Budget) [][]string {
	rows := [][]string{{"Limit", fmt.Sprintf("%s: %s (%s)", b.Scope, terms(b.Limit), b.ID)}}
	add := func(name, format string, args ...any) {
		rows = append(rows, []string{name, fmt.Sprintf(format, args...)})
	}
	for _, r := range b.Raises {
		whom := ""
		if r.Person != "" {
			whom = " for " + r.Person
		}
		add("Raised", "by %s%s, until %s", capped(b.Limit, r.Amount, exactly), whom, zoned(r.Expires))
	}
	add("Affects", "%s", affected(b))
	add("Counts", "%s", map[bool]string{
		false: "all usage at API-equivalent prices, even what a subscription pays for",
		true:  "usage at API-equivalent prices, except what a subscription is known to pay for",
	}[b.APIKeyOnly])
	add("Spent", "%s", spent(b))
	add("Resets", "%s (%s)", zoned(b.Resets), b.Zone)
	if b.WarnOnly {
		add("At the limit", "people are warned, and work goes on")
		add("In an outage", "work goes on")
		return rows
	}
	add("Reserved", "%s now; each turn holds %s while it runs",
		capped(b.Limit, b.Reserved, exactly), capped(b.Limit, b.Reserve, exactly))
	add("At the limit", "prompts are refused, and so are the tool calls of a turn that is under way")
	if b.Grace > 0 {
		add("In an outage", "work goes on for %s; then prompts are refused until the server answers", span(b.Grace))
	} else {
		add("In an outage", "prompts are refused until the server answers; --grace lets work go on")
	}
	if b.Unmetered > 0 {
		add("Unmetered", "work is refused for %s without consent to usage, unless policy allows it",
			count(b.Unmetered, "sign-in"))
	}
	return rows
}

// capped writes the parts of an amount that a limit caps.
func capped(l protocol.Limit, a protocol.Amount, money func(int64) string) string {
	var parts []string
	if l.Micros != nil {
		parts = append(parts, money(a.Micros))
	}
	if l.Tokens != nil {
		parts = append(parts, humanize.Comma(a.Tokens)+" tokens")
	}
	return strings.Join(parts, " and ")
}

func terms(l protocol.Limit) string {
	var caps protocol.Amount
	if l.Micros != nil {
		caps.Micros = *l.Micros
	}
	if l.Tokens != nil {
		caps.Tokens = *l.Tokens
	}
	text := capped(l, caps, exactly) + " a " + l.Per
	if l.Each {
		text += " each"
	}
	return text
}

func spent(b admin.Budget) string {
	text := capped(b.Limit, b.Spent, protocol.Dollars)
	if b.Unpriced > 0 && b.Micros != nil {
		text += " plus " + count(b.Unpriced, "unpriced response")
	}
	if b.Member != "" {
		text += " by " + b.Member
	}
	if b.Micros != nil && b.Spent.Micros >= *b.Micros || b.Tokens != nil && b.Spent.Tokens >= *b.Tokens {
		text += ": the limit is reached"
	}
	return text
}

func affected(b admin.Budget) string {
	names := strings.Join(b.Names, ", ")
	switch {
	case b.People == 0:
		return "nobody yet"
	case b.People == 1:
		return "1 person: " + names
	case b.People > len(b.Names):
		names += fmt.Sprintf(" and %s more", humanize.Comma(int64(b.People-len(b.Names))))
	}
	how := map[bool]string{false: "who share it", true: "each with their own"}[b.Each]
	return fmt.Sprintf("%s people, %s: %s", humanize.Comma(int64(b.People)), how, names)
}

func notes(b admin.Budget) string {
	var all []string
	if len(b.Raises) > 0 {
		all = append(all, "raised")
	}
	if b.APIKeyOnly {
		all = append(all, "api-key only")
	}
	if b.WarnOnly {
		all = append(all, "warns only")
	}
	if b.Grace > 0 {
		all = append(all, "grace "+span(b.Grace))
	}
	return strings.Join(all, ", ")
}

// zoned shows a time as the server gave it, in the organization's zone.
func zoned(t time.Time) string { return t.Format("2006-01-02 15:04 -07:00") }

// span shows seconds in the largest unit that they are whole in.
func span(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"day", 24 * 3600}, {"hour", 3600}, {"minute", 60}} {
		if seconds%unit.seconds == 0 {
			return count(seconds/unit.seconds, unit.name)
		}
	}
	return count(seconds, "second")
}

package ctl

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"halofy-agent/policy/authoring"
	"halofy-agent/protocol/command"
)

func (f *folder) showReplay(r authoring.Report, baseline, draft string, since time.Time) {
	period := ""
	if !since.IsZero() {
		period = " since " + when(since)
	}
	if r.Events == 0 {
		f.say("There is no prompt or tool call to replay%s. Try an earlier --since, or fewer filters.", period)
		return
	}
	f.say("Replayed %s of %s%s.", count(r.Events, "event"), people(r.People), period)
	f.say("Compared with %s, had you %s:", baseline, draft)
	rows := [][]string{}
	row := func(n int, text string) {
		rows = append(rows, []string{fmt.Sprintf("  %*d", len(fmt.Sprint(r.Events)), n), text})
	}
	unnoticed := r.Changed
	for _, turn := range r.Outcomes {
		row(turn.Events, string(turn.Before+" -> "+turn.After))
		unnoticed -= turn.Events
	}
	if unnoticed > 0 {
		row(unnoticed, "same outcome, other findings")
	}
	row(r.Unchanged, "unchanged")
	for _, doubt := range r.Doubts {
		row(doubt.Events, "undetermined: "+doubted(doubt))
	}
	f.tabulate(rows)

	for _, g := range r.Rules {
		f.showGroup(g, cmp.Or(g.Before, "nothing")+" -> "+cmp.Or(g.After, "nothing"))
	}
	for _, g := range r.Audited {
		f.showGroup(g, g.After+", as before")
	}
}

func doubted(d authoring.Doubt) string {
	switch d.Reason {
	case authoring.NoContent:
		return "the content was not shared, was left out or has expired"
	case authoring.Redacted:
		return "a changed rule looks inside text from which a secret was removed"
	case authoring.UnknownHost:
		return "this version of halofyctl does not know the host " + d.Field
	}
	return fmt.Sprintf("%s reads %s, which the archive lacks", d.Rule, d.Field)
}

func (f *folder) showGroup(g authoring.Group, change string) {
	const named, width = 3, 100
	who := strings.Join(g.People[:min(len(g.People), named)], ", ")
	if len(g.People) > named {
		who += fmt.Sprintf(" and %d more", len(g.People)-named)
	}
	f.say("\n%s", command.Plain(strings.TrimSpace(g.Rule+"  "+change+"  "+f.where(g.Place))))
	f.say("  %s, %s: %s", count(g.Events, "event"), people(len(g.People)), command.Plain(who))
	var rows [][]string
	for _, e := range g.Examples {
		if text := []rune(e.Text); len(text) > width {
			e.Text = string(text[:width]) + "..."
		}
		rows = append(rows, []string{"    " + when(e.Time), e.Person, e.Host, e.Text})
	}
	f.tabulate(rows)
}

func people(n int) string { return english.Plural(n, "person", "people") }

package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/protocol"
)

// shownViews is how many views are listed without --json.
const shownViews = 20

type activityReport struct {
	control.Overview
	Spooled int `json:"spooled"` // hooks that ran while the service was down
}

func (a *app) activity() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "activity",
		Short: "Show what was collected about you, and who has read it",
		Long: "Counts what the server has from all of your devices, what waits here to be sent and what was redacted,\n" +
			"and lists who has read your content. `activity export` gives you the content itself.",
		Example: "  halofy-agent activity\n  halofy-agent activity --json\n  halofy-agent activity export my-data.jsonl",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) (err error) {
			var activity activityReport
			if activity.Overview, err = control.Activity.Call(ctx, a.service, control.None{}); err != nil {
				return err
			}
			if spool, err := a.companion.Spool(); err == nil {
				activity.Spooled = spool.Len()
			}
			err = report(a, activity, a.showActivity)
			if err == nil && activity.Server == nil {
				err = fmt.Errorf("what the server has is unknown: %s", activity.Unknown)
			}
			return err
		}),
	}
	cmd.AddCommand(a.activityExport())
	return a.withJSON(cmd)
}

func (a *app) showActivity(r activityReport) {
	held := r.Waiting
	if s := r.Server; s != nil {
		a.showCollected(s)
		held = slices.Concat(s.Holdings.Events, held)
	}
	a.say("Waiting on this device")
	a.showByType(r.Waiting)
	if r.Spooled > 0 {
		a.say("  Also %s from while the service was down.", health.Count(r.Spooled, "hook"))
	}

	all := sum(held)
	a.showKinds("Redacted from what you share", all.Redacted)
	if len(all.Screened) > 0 {
		a.showKinds("Kept from the model provider by the gateway", all.Screened)
	}
	if r.Server != nil {
		a.showViews(r.Server.Views)
	}
}

func (a *app) showCollected(s *protocol.Activity) {
	a.say("Collected about %s by %s, which keeps content for %s", s.Person.Email, s.Disclosure.Organization,
		health.Count(s.Disclosure.RetentionDays, "day"))
	a.showByType(s.Holdings.Events)
	if len(s.Holdings.Events) > 0 {
		a.say("\n  In %s, from:", health.Count(int(s.Holdings.Sessions), "conversation"))
	}
	sources := grouped(s.Holdings.Events, func(h protocol.Held) string { return h.Device + " " + h.Host })
	for _, from := range sources {
		all := sum(from)
		a.say("  %s on %s: %s, %s to %s", cmp.Or(title(from[0].Host), "Halofy"), from[0].Hostname,
			health.Count(int(all.Count), "event"), clockTime(all.First), clockTime(all.Last))
	}
	var others []string
	for noun, n := range map[string]int64{"saved note": s.Memories, "subscription": s.Plans, "setup file": s.SetupFiles} {
		if n > 0 {
			others = append(others, health.Count(int(n), noun))
		}
	}
	if slices.Sort(others); len(others) > 0 {
		a.say("  Also %s.", strings.Join(others, ", "))
	}
	a.say("")
}

func (a *app) showByType(held []protocol.Held) {
	if len(held) == 0 {
		a.say("  No events.")
		return
	}
	rows := [][]string{{"  TYPE", "EVENTS", "WITH CONTENT", "KIB"}}
	for _, group := range grouped(held, func(h protocol.Held) string { return string(h.Type) }) {
		all := sum(group)
		rows = append(rows, []string{
			"  " + string(group[0].Type), fmt.Sprint(all.Count), fmt.Sprint(all.WithContent),
			fmt.Sprint((all.Bytes + 1023) >> 10),
		})
	}
	a.table(1, rows)
}

func (a *app) showKinds(heading string, kinds map[string]int) {
	a.say("\n%s", heading)
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		a.say("  %6d  %s", kinds[kind], kind)
	}
	if len(kinds) == 0 {
		a.say("  Nothing.")
	}
}

func (a *app) showViews(views []protocol.View) {
	a.say("\nWho has read your content")
	if len(views) == 0 {
		a.say("  Nobody.")
	}
	for _, v := range views[:min(len(views), shownViews)] {
		what := health.Count(int(v.Items), "item")
		if v.Session != "" {
			what += " of " + title(v.Host) + " session " + v.Session
		}
		a.say("  %s  %s %s (%s)", clockTime(v.Last), v.Viewer, v.How.Words(), what)
	}
	if len(views) > shownViews {
		a.say("  There are earlier ones; --json lists them.")
	}
}

// grouped returns the rows that share a key, in the order of the keys.
func grouped(held []protocol.Held, key func(protocol.Held) string) (groups [][]protocol.Held) {
	byKey := map[string][]protocol.Held{}
	for _, h := range held {
		byKey[key(h)] = append(byKey[key(h)], h)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}

func sum(held []protocol.Held) (all protocol.Held) {
	for _, h := range held {
		all.Add(h)
	}
	return all
}

package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

func governActions() map[string]action {
	return map[string]action{
		"approve-grant": {"/grants", "POST /grants/approve", aboutGrant(askApprove()), approveGrant},
		"deny-grant": {"/grants", "POST /grants/{id}/deny", aboutGrant(form{
			Title: "Deny this request?", Button: "Deny request", Danger: true, Text: "The rule goes on holding for them.",
		}), endGrant("deny", "Denied")},
		"revoke-grant": {"/grants", "POST /grants/{id}/revoke", aboutGrant(form{
			Title: "Revoke this grant?", Button: "Revoke grant", Danger: true, Text: "The rule holds for them again.",
		}), endGrant("revoke", "Revoked")},
		"roll-back": {"/policy", "POST /policy/rollback", askRollBack, rollBack},
		"stage":     {"/policy", "POST /policy/stage", askStage, restage},
		"promote": {"/policy", "POST /policy/promote", aboutStage(form{
			Title: "Put the stage in force for everyone?", Button: "Promote", Text: "These rules change for all others too.",
		}), revise("/policy/promote")},
		"abort": {"/policy", "POST /policy/abort", aboutStage(form{
			Title: "End the stage?", Button: "End stage", Danger: true, Text: "These changes are given up.",
		}), revise("/policy/abort")},
		"withdraw": {"/content", "POST /content", askWithdraw, withdraw},
		"verify":   {"/audit", "GET /audit/verify", askVerify, verify},
	}
}

func aboutGrant(f form) func(*visit) form {
	return func(v *visit) form {
		open := first[admin.Grant](v, "/grants", admin.GrantQuery{Person: v.value("person")}, admin.MaxPage).Items
		i := slices.IndexFunc(open, func(g admin.Grant) bool { return g.ID == v.Param("id") })
		if i < 0 {
			v.refuse("this request has been decided or has expired; go back and reload the page")
			return form{}
		}
		g, f := open[i], f
		f.Fields = slices.Clone(f.Fields)
		f.Facts = [][2]string{
			{"Person", g.Person},
			{"Rule", g.Rule},
			{"Device", g.Hostname},
			{"Coding agent", strings.TrimSuffix(hostTitle(g.Host)+", "+g.Tool, ", ")},
			{"Reason", cmp.Or(g.Reason, "None given")},
		}
		return f
	}
}

func askApprove() form {
	return form{
		Title: "Approve this request", Button: "Approve grant", Text: "This lifts one rule, for this one account.",
		Fields: []field{
			{Name: "lifetime", Label: "For", Value: "3600", Options: [][2]string{
				{"900", "15 minutes"}, {"3600", "1 hour"}, {"28800", "8 hours"}, {"86400", "1 day"}, {"604800", "7 days"},
			}},
			{Name: "uses", Label: "Calls to let through", Value: "1"},
		},
	}
}

func approveGrant(v *visit) outcome {
	g := post[admin.Grant](v, "/grants/approve",
		admin.Approval{ID: v.Param("id"), Lifetime: v.integer("lifetime"), Uses: int(v.integer("uses"))})
	return outcome{Notice: fmt.Sprintf("Approved: %s may pass the rule %s %s, until %s.",
		g.Person, g.Rule, count(g.Uses, "time"), v.d.moment(g.Expires))}
}

func endGrant(verb, done string) func(*visit) outcome {
	return func(v *visit) outcome {
		g := post[admin.Grant](v, "/grants/{id}/"+verb, v.Param("id"))
		return outcome{Notice: fmt.Sprintf("%s: the rule %s holds for %s.", done, g.Rule, g.Person)}
	}
}

func askRollBack(v *visit) form {
	to, now := revisionAt(v, v.Param("to")), get[admin.Revision](v, "/policy", nil)
	f := form{
		Title: fmt.Sprintf("Roll back to revision %d?", to.Revision), Button: "Roll back", Danger: true,
		Text:    "Its rules are published again as a new revision. Switches and approved versions stay as they are.",
		Changes: compare(now.Release, to.Release),
	}
	if to.Revision == 0 {
		f.Title = "Roll back to the default policy?"
	}
	if len(f.Changes) == 0 {
		f.Text = "Its rules are the same as those in force, so nothing would change for anyone."
	}
	return f
}

func rollBack(v *visit) outcome {
	to := revisionAt(v, v.Param("to"))
	return revised(post[admin.Policy](v, "/policy/rollback", admin.Rollback{Revision: &to.Revision}))
}

func revised(p admin.Policy) outcome {
	return outcome{Notice: fmt.Sprintf("Revision %d: %s. %s", p.Revision, p.Summary, strings.Join(p.Notes, " "))}
}

func revise(path string) func(*visit) outcome {
	return func(v *visit) outcome { return revised(post[admin.Policy](v, path, nil)) }
}

// runningStage returns the release in force, which has a stage.
func runningStage(v *visit) bundle.Release {
	now := get[admin.Revision](v, "/policy", nil).Release
	if now.Stage == nil {
		v.refuse("no stage is running; start one with `halofyctl policy publish DIR --percent 10`")
		now.Stage = &bundle.Stage{}
	}
	return now
}

func aboutStage(f form) func(*visit) form {
	return func(v *visit) form {
		now, f := runningStage(v), f
		f.Facts = [][2]string{{"It covers", audience(now.Stage)}}
		f.Changes = compare(bundle.Release{Base: now.Base}, bundle.Release{Base: now.Stage.Layer})
		return f
	}
}

func askStage(v *visit) form {
	stage := runningStage(v).Stage
	return form{
		Title: "Change whom the stage covers", Button: "Save stage", Text: "Raising the share drops nobody who is in it.",
		Fields: []field{
			{Name: "teams", Label: "Teams", Value: strings.Join(stage.Teams, ", "), Teams: true, Optional: true},
			{Name: "percent", Label: "Percent of everyone else", Value: strconv.Itoa(stage.Percent)},
		},
	}
}

func restage(v *visit) outcome {
	return revised(post[admin.Policy](v, "/policy/stage",
		admin.Audience{Teams: append([]string{}, v.several("teams")...), Percent: new(int(v.integer("percent")))}))
}

func askWithdraw(v *visit) form {
	it := get[admin.Published](v, "/content/item", query[admin.ContentName](v))
	return form{
		Title: "Withdraw " + it.Name + "?", Button: "Withdraw", Danger: true,
		Text:  "It is removed from every device that has it. The server keeps no copy.",
		Facts: [][2]string{{"Kind", string(it.Kind)}, {"Team", it.Team}, {"Published by", it.By}},
	}
}

func withdraw(v *visit) outcome {
	name := v.Param("name")
	done := post[admin.Outcome](v, "/content",
		admin.Publication{Team: v.Param("team"), Kind: protocol.Kind(v.Param("kind")), Withdraw: []string{name}})
	return outcome{Notice: "Withdrew " + name + " from " + done.Team + "."}
}

func askVerify(*visit) form {
	return form{
		Title: "Verify the audit log", Button: "Verify",
		Text: "Each entry is chained to the one before it. This reads them all, to see that none was changed or removed.",
		Fields: []field{{
			Name: "checkpoint", Label: "Checkpoint", Optional: true,
			Hint: "One from an earlier check, which also shows that the log was not rewound.",
		}},
	}
}

func verify(v *visit) outcome {
	report := get[admin.AuditReport](v, "/audit/verify", admin.AuditCheck{Checkpoint: v.value("checkpoint")})
	if !report.Intact {
		v.refuse("the audit log is not as the server wrote it: %s", strings.Join(report.Problems, "; "))
	}
	return outcome{
		Notice: "The audit log is intact", Secret: report.Checkpoint,
		Text: fmt.Sprintf("All %d entries were checked. Keep this checkpoint elsewhere, for next time.", report.Entries),
	}
}

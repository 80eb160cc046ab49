package dashboard

import (
	"slices"
	"strconv"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

func decisions(v *visit) data {
	q := query[admin.DecisionQuery](v)
	rules := get[admin.RuleCounts](v, "/decisions/rules", admin.TeamQuery{Team: q.Team}).Rules
	times := map[string]int64{}
	for _, r := range rules {
		times[string(r.Effect)] += r.Times
	}
	return data{"Times": times, "Decisions": list[admin.Decision](v, "/decisions", q, pageSize)}
}

func grants(v *visit) data {
	q := query[admin.GrantQuery](v)
	page := list[admin.Grant](v, "/grants", q, pageSize)
	return data{
		"All": q.All, "Next": page.Next, "Waiting": waiting(v),
		"Decided": slices.DeleteFunc(page.Items, func(g admin.Grant) bool { return !decided(g) }),
	}
}

func decided(g admin.Grant) bool { return g.State != admin.GrantPending }

// waiting returns the requests that nobody has decided, the oldest first.
func waiting(v *visit) []admin.Grant {
	return slices.DeleteFunc(first[admin.Grant](v, "/grants", nil, admin.MaxPage).Items, decided)
}

func policy(v *visit) data {
	query[struct{}](v)
	status := get[admin.Status](v, "/policy/status", nil)
	rules := get[admin.RuleCounts](v, "/decisions/rules", nil).Rules
	total := 0
	for _, devices := range status.Devices {
		total += devices
	}
	stragglers := status.Stragglers[:min(len(status.Stragglers), glance-1)]
	return data{
		"Status": status, "Total": total, "States": admin.Adoptions(), "Current": status.Devices[admin.Current],
		"Stragglers": stragglers, "Unlisted": max(total-status.Devices[admin.Current]-len(stragglers), 0),
		"Audited": slices.DeleteFunc(rules, func(r admin.RuleCount) bool { return !r.Effect.Audits() }),
		"History": list[admin.Revision](v, "/policy/recent", nil, 2*glance),
	}
}

func revision(v *visit) data {
	shown, newest := revisionAt(v, v.r.PathValue("id")), get[admin.Revision](v, "/policy", nil)
	var before admin.Revision
	if shown.Revision > 0 {
		for _, r := range first[admin.Revision](v, "/policy/recent", admin.HistoryQuery{Before: shown.Revision}, 1).Items {
			before = get[admin.Revision](v, "/policy", admin.RevisionQuery{Revision: &r.Revision})
		}
	}
	source := sourceOf(shown.Release)
	if shown.Revision == 0 {
		source = defaultSource()
	}
	return data{
		"Revision": shown, "Before": before.Revision, "InForce": shown.Revision == newest.Revision,
		"Changes": compare(before.Release, shown.Release), "Source": source,
	}
}

func revisionAt(v *visit, text string) admin.Revision {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		v.refuse("%.40q is not the number of a revision; check the link", text)
	}
	return get[admin.Revision](v, "/policy", admin.RevisionQuery{Revision: &number})
}

func content(v *visit) data {
	q := query[admin.DeliveryQuery](v)
	return data{
		"Published": first[admin.Published](v, "/content", admin.ContentFilter{Team: q.Team}, admin.MaxPage),
		"Reported":  get[admin.Overview](v, "/overview", admin.TeamQuery{Team: q.Team}).Delivery,
		"States": []protocol.DeliveryState{
			protocol.Synced, protocol.RestartRequired, protocol.DeliveryPending, protocol.NeedsAttention,
		},
		"Receipts": list[admin.Deliveries](v, "/deliveries", q, pageSize/2),
	}
}

func item(v *visit) data {
	it := get[admin.Published](v, "/content/item", query[admin.ContentName](v))
	shown := []file{textFile(it.Name, []byte(it.Body))}
	if skill, err := protocol.ParseSkill(it.Body); it.Kind == protocol.Skill && err == nil {
		shown = nil
		for _, f := range skill {
			shown = append(shown, textFile(f.Path, f.Data))
		}
	}
	return data{"Item": it, "Files": shown}
}

func audit(v *visit) data {
	return data{"Entries": list[admin.Entry](v, "/audit/recent", query[admin.AuditQuery](v), pageSize)}
}

package dashboard

import (
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// withheld is an account that shares nothing, though its person is signed in.
type withheld struct {
	admin.Account
	Device admin.Device
}

func overview(v *visit) data {
	q := query[admin.TeamQuery](v)
	counts := get[admin.Overview](v, "/overview", q)
	spent := get[admin.Spending](v, "/spending", admin.SpendingQuery{Team: q.Team, Brief: true})
	limits := teamBudgets(v, spent.Tops)
	var quiet []withheld
	for _, sharing := range []string{admin.Paused, admin.Declined} {
		if counts.Sharing[sharing] == 0 {
			continue
		}
		some := first[admin.Device](v, "/devices", admin.DeviceQuery{Team: q.Team, Sharing: sharing}, glance/2)
		for _, d := range some.Items {
			if i := slices.IndexFunc(d.Accounts, func(a admin.Account) bool { return a.Sharing() == sharing }); i >= 0 {
				quiet = append(quiet, withheld{d.Accounts[i], d})
			}
		}
	}
	return data{
		"Team": q.Team, "Counts": counts, "Total": counts.Funnel[admin.Installed], "Withheld": quiet,
		"Failing": counts.Health[protocol.Failed], "Findings": counts.Findings[:min(len(counts.Findings), 2*glance)],
		"Programs": programs(slices.Concat(counts.Agents, counts.Hosts)),
		"Spent":    spent, "Chart": newSpendChart(spent, limits), "Budgets": fullest(limits),
		"Waiting": len(waiting(v)),
	}
}

// program is halofy-agent or a coding agent, with the versions of it that are in use.
type program struct {
	Name     string
	Devices  int
	Versions []admin.Tally
	Others   int // devices with a version that is not among those
}

// programs groups versions, and keeps of each program those that most need a look: the rejected, then the common.
func programs(versions []admin.Tally) (all []program) {
	const shown = 4
	for _, t := range versions {
		if len(all) == 0 || all[len(all)-1].Name != t.Name {
			all = append(all, program{Name: t.Name})
		}
		p := &all[len(all)-1]
		p.Devices, p.Versions = p.Devices+t.Devices, append(p.Versions, t)
	}
	for i := range all {
		p := &all[i]
		weight := func(t admin.Tally) int {
			if t.Status == string(protocol.Rejected) {
				return t.Devices + p.Devices
			}
			return t.Devices
		}
		ranked := slices.Clone(p.Versions)
		slices.SortStableFunc(ranked, func(a, b admin.Tally) int { return weight(b) - weight(a) })
		rest := ranked[min(len(ranked), shown):]
		for _, t := range rest {
			p.Others += t.Devices
		}
		p.Versions = slices.DeleteFunc(p.Versions, func(t admin.Tally) bool { return slices.Contains(rest, t) })
	}
	slices.SortStableFunc(all, func(a, b program) int { return b.Devices - a.Devices })
	return all
}

func devices(v *visit) data {
	q := query[admin.DeviceQuery](v)
	return data{"Query": q, "Devices": list[admin.Device](v, "/devices", q, pageSize)}
}

// worst returns the finding that most needs a look, or nil.
func worst(findings []protocol.Finding) *protocol.Finding {
	if len(findings) == 0 {
		return nil
	}
	return new(slices.MaxFunc(findings, func(a, b protocol.Finding) int {
		return admin.Severity(a.Status) - admin.Severity(b.Status)
	}))
}

// hostsOf returns the names of the coding agents in any account of a device.
func hostsOf(d admin.Device) (names []string) {
	for _, a := range d.Accounts {
		for _, h := range a.Hosts {
			names = append(names, h.Host)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func device(v *visit) data {
	return data{"Device": get[admin.Device](v, "/devices/{id}", v.r.PathValue("id"))}
}

func people(v *visit) data {
	return data{"People": list[admin.Person](v, "/people", query[admin.PeopleQuery](v), pageSize)}
}

func person(v *visit) data {
	p := get[admin.Person](v, "/people/{email}", v.r.PathValue("id"))
	limits := first[admin.Budget](v, "/budgets", admin.BudgetQuery{Scope: p.Email, Brief: true}, pageSize)
	month := admin.UsageQuery{Person: p.Email, Period: "month", By: []string{"host", "model"}}
	return data{
		"Person":        p,
		"Keys":          first[admin.Key](v, "/keys", admin.KeyQuery{Person: p.Email}, admin.MaxPage).Items,
		"Usage":         get[admin.Usage](v, "/usage", month),
		"Budgets":       meters(limits.Items),
		"Conversations": first[admin.Conversation](v, "/conversations", admin.ConversationQuery{Person: p.Email}, glance),
	}
}

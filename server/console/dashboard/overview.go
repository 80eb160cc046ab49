package dashboard

import (
	"cmp"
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
		"Failing": counts.Health[protocol.Failed], "Findings": foldAfter(glance, counts.Findings),
		"Programs": programs(slices.Concat(counts.Agents, counts.Hosts)),
		"Spent":    spent, "Chart": newSpendChart(spent, limits), "Budgets": fullest(limits),
		"Waiting": len(waiting(v)),
	}
}

// folded is a list whose first few are shown, and whose rest opens on request.
type folded struct{ Shown, Rest []admin.Tally }

func foldAfter(shown int, all []admin.Tally) folded {
	shown = min(shown, len(all))
	return folded{all[:shown], all[shown:]}
}

// program is halofy-agent or a coding agent, with the versions of it that are in use.
type program struct {
	Name     string
	Devices  int
	Versions folded
}

// programs groups versions, the most used program first. Of each it shows the rejected, and then the newest.
func programs(versions []admin.Tally) (all []program) {
	const shown = 4
	byName := map[string][]admin.Tally{}
	for _, t := range versions {
		if t.Status == string(protocol.Rejected) {
			byName[t.Name] = slices.Insert(byName[t.Name], 0, t)
		} else {
			byName[t.Name] = append(byName[t.Name], t)
		}
	}
	for name, own := range byName {
		p := program{Name: name, Versions: foldAfter(shown, own)}
		for _, t := range own {
			p.Devices += t.Devices
		}
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b program) int { return cmp.Or(b.Devices-a.Devices, cmp.Compare(a.Name, b.Name)) })
	return all
}

package dashboard

import (
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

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

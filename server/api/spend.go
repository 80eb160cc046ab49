package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

const (
	// MaxCheck is the largest body of a check, in bytes.
	MaxCheck = 4 << 20
	// MaxCheckNames is the most turns that a check releases, and the most models that it asks about.
	MaxCheckNames = 1000
)

func (a *API) spendRoutes() (devices, admins routes) {
	s := a.Store
	devices = routes{
		"POST " + protocol.CheckPath:         byKey(a, MaxCheck, s.Account, a.check),
		"POST " + protocol.UsagePath:         byKey(a, MaxRequest, s.Account, a.ownUsage),
		"POST " + protocol.SubscriptionsPath: byKey(a, MaxRequest, s.Account, a.noteSubscriptions),
	}
	return devices, routes{
		get + "/usage":           a.usage,
		get + "/subscriptions":   a.subscriptions,
		get + "/budgets":         byParameter("scope", s.Budgets),
		post + "/budgets":        acting(MaxRequest, s.SetBudget),
		post + "/budgets/raise":  acting(MaxRequest, s.RaiseBudget),
		post + "/budgets/remove": acting(MaxRequest, s.RemoveBudget),
		get + "/prices":          byParameter("model", s.Prices),
		post + "/prices":         acting(MaxRequest, s.SetPrice),
		post + "/prices/unset":   acting(MaxRequest, s.UnsetPrice),
		post + "/prices/refresh": acting(MaxPublish, s.RefreshPrices),
	}
}

// byParameter serves a report that takes one query parameter.
func byParameter[Out any](name string, report func(context.Context, string) (Out, error)) handler {
	return func(r *http.Request) (any, error) { return report(r.Context(), r.URL.Query().Get(name)) }
}

func (a *API) check(r signed, account store.Account) (any, error) {
	check, err := decode[protocol.Check](r.body)
	if err != nil {
		return nil, err
	}
	if len(check.Usage) > protocol.MaxBatch || max(len(check.Release), len(check.Models)) > MaxCheckNames {
		return nil, admin.Refuse(protocol.TooLarge, "the check has over %d events, or over %d turns or models; send fewer",
			protocol.MaxBatch, MaxCheckNames)
	}
	if names := slices.Concat(check.Release, check.Models, []string{check.Turn}); slices.ContainsFunc(names,
		func(name string) bool { return !store.IsLabel(name) }) {
		return nil, admin.Refuse(protocol.InvalidRequest,
			"the name of a turn or a model is not printable text of at most %d bytes", event.MaxLabel)
	}
	// An event that is refused must not fail the check. Its upload will say why.
	var usage []*event.Event
	for _, raw := range check.Usage {
		if e := new(event.Event); admit(raw, e, account.Consent) == nil && e.Type == event.Usage {
			usage = append(usage, e)
		}
	}
	return a.Store.Check(r.Context(), account, check, usage)
}

func (a *API) ownUsage(r signed, account store.Account) (any, error) {
	query, err := decode[protocol.UsageQuery](r.body)
	if err != nil {
		return nil, err
	}
	return a.Store.OwnUsage(r.Context(), account, query)
}

func (a *API) usage(r *http.Request) (any, error) {
	q := r.URL.Query()
	return a.Store.Usage(r.Context(), admin.UsageQuery{
		By:     strings.FieldsFunc(store.Fold(strings.Join(q["by"], ",")), func(r rune) bool { return r == ',' || r == ' ' }),
		Person: q.Get("person"), Team: q.Get("team"), Host: q.Get("host"), Model: q.Get("model"),
		Provider: q.Get("provider"), Billing: q.Get("billing"),
		Since: q.Get("since"), Until: q.Get("until"), Period: q.Get("period"),
	})
}

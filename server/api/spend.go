package api

import (
	"slices"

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

func (a *API) spendRoutes() (devices routes, admins []route) {
	s := a.Store
	devices = routes{
		"POST " + protocol.CheckPath:         byKey(a, MaxCheck, s.Account, a.check),
		"POST " + protocol.UsagePath:         byKey(a, MaxRequest, s.Account, a.ownUsage),
		"POST " + protocol.SubscriptionsPath: byKey(a, MaxRequest, s.Account, a.noteSubscriptions),
	}
	return devices, []route{
		lists("/usage", admin.View, "Total the usage and its cost", a.usage).scoped(),
		lists("/subscriptions", admin.View, "List how people pay for their hosts", a.subscriptions).scoped(),
		lists("/budgets", admin.View, "List budgets and how they stand", s.ListBudgets).scoped(),
		writes("/budgets", admin.Manage, "Set a budget", s.SetBudget).scoped(),
		writes("/budgets/raise", admin.Manage, "Raise a budget for a while", s.RaiseBudget).scoped(),
		writes("/budgets/remove", admin.Manage, "Remove a budget", s.RemoveBudget).scoped(),
		lists("/prices", admin.View, "Show the prices of models", a.prices).scoped(),
		writes("/prices", admin.Manage, "Set a model's price", s.SetPrice),
		writes("/prices/unset", admin.Manage, "Return a model to its listed price", s.UnsetPrice),
		writes("/prices/refresh", admin.Manage, "Bring the price list up to date", s.RefreshPrices).upTo(MaxPublish),
	}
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
		event.NotLabel) {
		return nil, admin.Refuse(protocol.InvalidRequest,
			"the name of a turn or a model is not printable text of at most %d bytes", event.MaxLabel)
	}
	lapse, err := a.Store.Lapse(r.Context(), account)
	if err != nil {
		return nil, err
	}
	// An event that is refused must not fail the check. Its upload will say why.
	var usage []*event.Event
	for _, raw := range check.Usage {
		if e := new(event.Event); admit(raw, e, account.Consent) == nil && e.Type == event.Usage && lapse.Admits(e) {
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

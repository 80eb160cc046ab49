package api

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// MaxSetupReport is the largest body of a report of a setup, in bytes: its limits, with every byte escaped.
const MaxSetupReport = 256 << 10

// TakeoutPage starts the address at which a person approves an export.
const TakeoutPage = "/export/"

func (a *API) transparencyRoutes() (devices routes, admins []route) {
	s := a.Store
	devices = routes{
		"POST " + protocol.ActivityPath:    byKey(a, MaxRequest, s.Account, asking(a.activity)),
		"POST " + protocol.TakeoutPath:     byKey(a, MaxRequest, s.Account, asking(a.takeout)),
		"POST " + protocol.ExportPath:      byKey(a, MaxRequest, s.Account, asking(s.OwnExport)),
		"POST " + protocol.SetupScopesPath: byKey(a, MaxRequest, s.Account, telling(s.OfferSetup)),
		"POST " + protocol.SetupReportPath: byKey(a, MaxSetupReport, s.Account, telling(s.ReportSetup)),
	}
	return devices, []route{
		lists("/events/replay", admin.Content, "List events for a policy to be tried on", a.replay).scoped(),
		lists("/setups", admin.View, "List the accounts that offer their setup", s.Setups).scoped(),
		lists("/setups/reports", admin.Content, "List those accounts with what they reported", s.SetupReports).scoped(),
		writes("/setups/request", admin.Manage, "Ask a person's accounts for their setup", s.RequestSetup).scoped(),
	}
}

// asking serves a step that takes an account's JSON.
func asking[In, Out any](step func(context.Context, store.Account, In) (Out, error),
) func(signed, store.Account) (any, error) {
	return func(r signed, account store.Account) (any, error) {
		in, err := decode[In](r.body)
		if err != nil {
			return nil, err
		}
		return step(r.Context(), account, in)
	}
}

// telling is asking for a step that has no answer.
func telling[In any](step func(context.Context, store.Account, In) error) func(signed, store.Account) (any, error) {
	return asking(func(ctx context.Context, account store.Account, in In) (nothing, error) {
		return nothing{}, step(ctx, account, in)
	})
}

func (a *API) activity(ctx context.Context, account store.Account, q protocol.ActivityQuery) (any, error) {
	activity, err := a.Store.Activity(ctx, account.Person.Email, q)
	activity.Person, activity.Disclosure = account.Person, a.Disclosure()
	return activity, err
}

func (a *API) takeout(ctx context.Context, account store.Account, _ nothing) (protocol.Takeout, error) {
	takeout, err := a.Store.NewTakeout(ctx, account)
	takeout.Link = a.URL + TakeoutPage + takeout.Link
	return takeout, err
}

// replay differs from an export only in what the people concerned are told of it.
func (a *API) replay(ctx context.Context, f admin.Filter, p store.Paging) (admin.Page[admin.Record], error) {
	caller, _ := store.CallerOf(ctx)
	return a.Store.Read(ctx, caller.Name, protocol.ReadReplay, f, p)
}

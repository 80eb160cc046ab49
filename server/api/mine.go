package api

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// ownRoutes tell the caller what the server has of them.
func (a *API) ownRoutes() []route {
	s := a.Store
	activity := func(ctx context.Context, email string, _ store.Paging) (protocol.Activity, error) {
		return s.Activity(ctx, email, protocol.ActivityQuery{})
	}
	usage := func(ctx context.Context, email string, _ store.Paging) (admin.Usage, error) {
		return s.Usage(ctx, admin.UsageQuery{Person: email, Period: "month", By: []string{"host", "model"}})
	}
	budgets := func(ctx context.Context, email string, p store.Paging) (admin.Page[admin.Budget], error) {
		return s.ListBudgets(ctx, admin.BudgetQuery{Scope: email, Brief: true}, p)
	}
	events := func(ctx context.Context, email string, p store.Paging) (admin.Page[admin.Record], error) {
		return s.Export(ctx, store.Actor(email), admin.Filter{Person: email}, p)
	}
	return []route{
		reads("/me/activity", admin.Self, "Sum up what the server has of the caller", whole(own(activity))),
		reads("/me/usage", admin.Self, "Total the caller's usage in this month", whole(own(usage))),
		lists("/me/budgets", admin.Self, "List the budgets that apply to the caller", own(budgets)),
		lists("/me/views", admin.Self, "List who has read the caller's content", own(s.Views)),
		lists("/me/events", admin.Self, "List the caller's events, with their content", own(events)),
		lists("/me/conversations", admin.Self, "List the caller's conversations", s.Conversations),
		reads("/me/conversations/{id}", admin.Self, "Describe a conversation of the caller's", s.Conversation),
		lists("/me/conversations/{id}/events", admin.Self, "List the events of a conversation of the caller's", s.Timeline),
		writes("/me/sign-ins/revoke", admin.Self, "Revoke a sign-in of the caller's on a device", s.RevokeOwnKey),
		lists("/me/search", admin.Self, "Find the caller's messages by their words", s.Search),
	}
}

// own gives a step the caller's address.
func own[Out any](step func(context.Context, string, store.Paging) (Out, error),
) func(context.Context, nothing, store.Paging) (Out, error) {
	return func(ctx context.Context, _ nothing, p store.Paging) (out Out, err error) {
		caller, _ := store.CallerOf(ctx)
		if caller.Email == "" {
			return out, admin.Refuse(admin.NotFound, "a token has no data of its own; sign in with `halofyctl login`")
		}
		return step(ctx, caller.Email, p)
	}
}

// whole adapts a step whose answer has no pages.
func whole[Out any](step func(context.Context, nothing, store.Paging) (Out, error),
) func(context.Context, nothing) (Out, error) {
	return func(ctx context.Context, in nothing) (Out, error) { return step(ctx, in, store.Paging{}) }
}

package api

import (
	"context"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// consoleRoutes are those that answer at a glance, for any size of fleet.
func (a *API) consoleRoutes() (devices routes, admins []route) {
	s := a.Store
	backlog := func(ctx context.Context, _ nothing) (admin.Backlog, error) { return s.Backlog(ctx) }
	return nil, append([]route{
		reads("/overview", admin.View, "Count devices by rollout, health and version", s.Overview).scoped(),
		reads("/spending", admin.View, "Sum up a month's usage", s.Spending).scoped(),
		lists("/policy/recent", admin.View, "List the revisions of the policy, newest first", s.RecentRevisions).scoped(),
		lists("/audit/recent", admin.View, "Look through the audit log, latest first", s.RecentAudit),
		reads("/plans", admin.View, "Count installations by how they are paid for", s.Plans).scoped(),
		lists("/decisions", admin.View, "List the objections of rules", s.Decisions).scoped(),
		lists("/decisions/rules", admin.View, "Count each rule's recent objections", a.ruleCounts).scoped(),
		lists("/conversations", admin.View, "List conversations", s.Conversations).scoped(),
		reads("/conversations/{id}", admin.View, "Describe a conversation", s.Conversation).scoped(),
		lists("/conversations/{id}/events", admin.View,
			"List a conversation's events, with the content that the caller may read", s.Timeline).scoped(),
		lists("/search", admin.Content, "Find messages by their words", s.Search).scoped(),
		reads("/search/backlog", admin.Self, "Say how far search is behind the archive", backlog),
	}, a.ownRoutes()...)
}

// ruleCounts is a report, and is paged as those in reports.go are.
func (a *API) ruleCounts(ctx context.Context, q admin.TeamQuery, p store.Paging) (admin.RuleCounts, error) {
	counts, err := a.Store.RuleCounts(ctx, q)
	counts.Rules, counts.Next = cut(counts.Rules, p, func(r admin.RuleCount) string {
		return r.Gate + " " + string(r.Effect) + " " + r.Rule
	})
	return counts, err
}

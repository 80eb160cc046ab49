package api

import (
	"context"
	"regexp"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// normalName is a provider or a plan. It has no room for an address or a key.
var normalName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,39}$`)

// noteSubscriptions answers as an upload does, with each report's host as its id.
func (a *API) noteSubscriptions(r signed, account store.Account) (any, error) {
	reports, err := decode[[]protocol.Subscription](r.body)
	if err != nil {
		return nil, err
	}
	lapse, err := a.Store.Lapse(r.Context(), account)
	if err != nil {
		return nil, err
	}
	results := make([]protocol.Result, len(reports))
	var admitted []protocol.Subscription
	for i, report := range reports {
		results[i] = protocol.Result{ID: report.Host, Fate: protocol.Refused, Reason: flaw(report, account.Consent)}
		if !lapse.Covers(report.Time) {
			results[i].Reason = store.ErrOutdated.Error()
		}
		if results[i].Reason == "" {
			results[i].Fate, admitted = protocol.Accepted, append(admitted, report)
		}
	}
	return protocol.Ack{Results: results}, a.Store.NoteSubscriptions(r.Context(), account, admitted)
}

// flaw says why a report cannot be kept, if so.
func flaw(s protocol.Subscription, consent protocol.Consent) string {
	switch {
	case !consent.Covers(s.Host, event.Subscription):
		return "the consent does not cover this host's subscription"
	case s.Kind != event.BySubscription && s.Kind != event.ByAPIKey && s.Kind != protocol.Unavailable:
		return "its kind is not subscription, api-key or unavailable"
	case s.Provider != "" && !normalName.MatchString(s.Provider), s.Plan != "" && !normalName.MatchString(s.Plan):
		return "its provider or its plan is not a short name in lower case"
	case s.Plan != "" && s.Kind != event.BySubscription:
		return "only a subscription has a plan"
	case s.Time.Unix() <= 0:
		return "its time is missing"
	}
	return ""
}

func (a *API) subscriptions(ctx context.Context, q admin.SubscriptionQuery, p store.Paging,
) (admin.Page[admin.Subscription], error) {
	return a.Store.Subscriptions(ctx, admin.Filter{Person: q.Person, Team: q.Team}, p)
}

package api

import (
	"context"
	"net/http"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

func (a *API) grantRoutes() (devices, admins routes) {
	s := a.Store
	devices = routes{"POST " + protocol.GrantsPath: byKey(a, MaxRequest, s.Account, a.requestGrant)}
	return devices, routes{
		get + "/grants":              a.grants,
		post + "/grants/approve":     acting(MaxRequest, s.ApproveGrant),
		post + "/grants/{id}/deny":   actingOn(s.DenyGrant),
		post + "/grants/{id}/revoke": actingOn(s.RevokeGrant),
	}
}

func (a *API) requestGrant(r signed, account store.Account) (any, error) {
	request, err := decode[protocol.GrantRequest](r.body)
	if err != nil {
		return nil, err
	}
	ticket, err := a.Store.RequestGrant(r.Context(), account, request)
	if ticket.URL != "" {
		ticket.URL = a.URL + site.GrantPath + ticket.URL
	}
	return ticket, err
}

func (a *API) grants(r *http.Request) (any, error) {
	query := r.URL.Query()
	return listing(func(ctx context.Context, p store.Paging) (admin.Page[admin.Grant], error) {
		return a.Store.Grants(ctx, query.Get("person"), query.Get("all") == "true", p)
	})(r)
}

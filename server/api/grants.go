package api

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

func (a *API) grantRoutes() (devices routes, admins []route) {
	s := a.Store
	devices = routes{"POST " + protocol.GrantsPath: byKey(a, MaxRequest, s.Account, a.requestGrant)}
	return devices, []route{
		lists("/grants", admin.View, "List grants and the requests for them", a.grants).scoped(),
		writes("/grants/approve", admin.Manage, "Approve a request for a grant", s.ApproveGrant).scoped(),
		writes("/grants/{id}/deny", admin.Manage, "Deny a request for a grant", s.DenyGrant).scoped(),
		writes("/grants/{id}/revoke", admin.Manage, "Revoke a grant", s.RevokeGrant).scoped(),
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

func (a *API) grants(ctx context.Context, q admin.GrantQuery, p store.Paging) (admin.Page[admin.Grant], error) {
	return a.Store.Grants(ctx, q.Person, q.All, p)
}

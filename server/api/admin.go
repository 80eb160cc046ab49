package api

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

// administrator is how the audit log names the holder of the admin token.
const administrator store.Actor = "admin"

// The starts of the admin API's patterns.
const get, post = "GET " + admin.Prefix, "POST " + admin.Prefix

func (a *API) adminRoutes() routes {
	s := a.Store
	return routes{
		get + "/people":               listing(s.People),
		post + "/people":              acting(MaxRequest, a.addPerson),
		post + "/people/move":         acting(MaxRequest, s.MovePerson),
		post + "/people/invite":       acting(MaxRequest, a.invite),
		get + "/teams":                listing(s.Teams),
		get + "/tokens":               listing(s.Tokens),
		post + "/tokens":              acting(MaxRequest, s.NewToken),
		post + "/tokens/{id}/revoke":  actingOn(s.RevokeToken),
		get + "/devices":              listing(s.Devices),
		get + "/devices/{id}":         actingOn(a.describeDevice),
		post + "/devices/{id}/revoke": actingOn(s.RevokeDevice),
		post + "/claims":              acting(MaxRequest, s.NewClaim),
		get + "/keys":                 a.keys,
		post + "/keys/revoke":         acting(MaxRequest, s.RevokeKeys),
		get + "/events":               a.export,
		get + "/audit":                listing(s.Audit),
		admin.Prefix + "/":            noRoute,
	}
}

func (a *API) byAdmin(handle handler) handler {
	return func(r *http.Request) (any, error) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || token == "" ||
			subtle.ConstantTimeCompare([]byte(token), []byte(a.AdminToken)) != 1 {
			return nil, admin.Refuse(admin.Unauthorized,
				"the admin token is missing or wrong; use the one in admin.token, in the server's data folder")
		}
		if err := checkNames(r); err != nil {
			return nil, err
		}
		return handle(r)
	}
}

// acting serves a step that takes a JSON body.
func acting[In, Out any](limit int64, act func(context.Context, store.Actor, In) (Out, error)) handler {
	return func(r *http.Request) (any, error) {
		body, err := readBody(r, limit)
		if err != nil {
			return nil, err
		}
		in, err := decode[In](body)
		if err != nil {
			return nil, err
		}
		return act(r.Context(), administrator, in)
	}
}

// actingOn serves a step that takes the id in its path.
func actingOn[Out any](act func(context.Context, store.Actor, string) (Out, error)) handler {
	return func(r *http.Request) (any, error) { return act(r.Context(), administrator, r.PathValue("id")) }
}

func (a *API) describeDevice(ctx context.Context, _ store.Actor, id string) (admin.Device, error) {
	return a.Store.DescribeDevice(ctx, id)
}

func (a *API) addPerson(ctx context.Context, by store.Actor, m admin.Membership) (admin.Invited, error) {
	return a.linked(a.Store.AddPerson(ctx, by, m))
}

func (a *API) invite(ctx context.Context, by store.Actor, m admin.Membership) (admin.Invited, error) {
	return a.linked(a.Store.Invite(ctx, by, m.Email))
}

// linked turns an invitation's secret into its link.
func (a *API) linked(invited admin.Invited, err error) (admin.Invited, error) {
	if invited.Invitation != "" {
		invited.Invitation = a.URL + site.InvitePath + invited.Invitation
	}
	return invited, err
}

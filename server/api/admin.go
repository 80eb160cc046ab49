package api

import (
	"context"
	"crypto/ed25519"
	"crypto/subtle"
	"net/http"
	"strings"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

// administrator is how the audit log names the holder of the admin token.
const administrator store.Actor = "admin"

func (a *API) adminRoutes() map[string]handler {
	const get, post = "GET " + admin.Prefix, "POST " + admin.Prefix
	s := a.Store
	return map[string]handler{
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
		post + "/policy":              acting(MaxPublish, a.publish),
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

func (a *API) publish(ctx context.Context, by store.Actor, request admin.Publish) (admin.Policy, error) {
	source := bundle.Source(request.Files)
	if len(source) == 0 {
		return admin.Policy{}, admin.Refuse(protocol.InvalidRequest, "nothing was published: send at least one file")
	}
	if err := policy.Check(ctx, source); err != nil {
		return admin.Policy{}, admin.Refuse(protocol.InvalidRequest, "nothing was published: %v", err)
	}
	revision, err := a.Store.Publish(ctx, by, source, func(revision int64, key ed25519.PrivateKey) ([]byte, error) {
		return bundle.Build(source, revision, key)
	})
	return admin.Policy{Revision: revision, Files: len(source)}, err
}

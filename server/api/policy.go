package api

import (
	"context"
	"crypto/ed25519"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

func (a *API) policyRoutes() (devices, admins routes) {
	return routes{
			"GET " + protocol.PolicyPath: byKey(a, MaxRequest, a.Store.Device, a.policy),
		}, routes{
			post + "/policy": acting(MaxPublish, a.publish),
		}
}

func (a *API) policy(r signed, _ store.Device) (any, error) {
	bundle, err := a.Store.Bundle(r.Context())
	return archive(bundle), err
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
		return bundle.Build(bundle.Release{Base: bundle.Layer{Source: source}}, revision, key)
	})
	return admin.Policy{Revision: revision, Files: len(source)}, err
}

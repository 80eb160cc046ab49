package api

import (
	"context"

	"halofy-agent/policy"
	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
	"halofy-agent/server/store"
)

// publish judges only the new layer, and does so before the transaction. Layers
// are independent, and no slow test or older layer may hold up a switch or a rollback.
func (a *API) publish(ctx context.Context, by store.Actor, request admin.Publish) (admin.Policy, error) {
	change, err := a.publication(ctx, request)
	if err != nil {
		return admin.Policy{}, err
	}
	var alone bundle.Release
	if _, err := change(&alone); err != nil {
		return admin.Policy{}, err
	}
	if err := vet(ctx, alone, request.Files); err != nil {
		return admin.Policy{}, admin.Refuse(protocol.InvalidRequest, "nothing was published: %v", err)
	}
	return a.Store.Revise(ctx, by, "policy.publish", change)
}

func (a *API) publication(ctx context.Context, request admin.Publish) (rollout.Change, error) {
	layer := bundle.Layer{Source: request.Files, Audit: request.Audit}
	caller, _ := store.CallerOf(ctx)
	switch {
	case request.Team == nil && !caller.Reaches(""):
		return nil, admin.Refuse(admin.Forbidden,
			"your role (%s) publishes only a team's own rules; name the team with --team", caller.Rights)
	case len(layer.Source) == 0:
		return nil, admin.Refuse(protocol.InvalidRequest, "nothing was published: send at least one file")
	case request.Team != nil && request.Stage != nil:
		return nil, admin.Refuse(protocol.InvalidRequest, "a team's own layer cannot be staged; choose one or the other")
	case request.Team != nil:
		team, err := a.Store.Team(ctx, *request.Team)
		return rollout.PublishFor(team, layer), err
	case request.Stage != nil:
		err := a.findTeams(ctx, request.Stage.Teams)
		return rollout.Stage(layer, *request.Stage), err
	}
	return rollout.Publish(layer), nil
}

func vet(ctx context.Context, release bundle.Release, files bundle.Source) error {
	if err := policy.CheckRelease(ctx, release); err != nil {
		return err
	}
	results, err := authoring.Test(ctx, files)
	if err != nil {
		return err
	}
	return results.Err()
}

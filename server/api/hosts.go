package api

import (
	"context"

	"halofy-agent/hosts/review"
	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
	"halofy-agent/server/store"
)

func (a *API) approveVersion(ctx context.Context, by store.Actor, evidence review.Evidence) (admin.Policy, error) {
	done, err := a.Store.Revise(ctx, by, "hosts.approve", rollout.Approve(evidence))
	if err != nil {
		return done, err
	}
	// The approval stands whether or not this can be found out.
	if now, err := a.Store.Policy(ctx, done.Revision); err == nil {
		engine, err := policy.New(ctx, policy.Options{Release: now.Release, Tried: true})
		if err == nil && engine.Review(evidence.Host, evidence.Version, "") != protocol.Reviewed {
			done.Notes = append(done.Notes, "A row in the published policy's `reviews` says otherwise, and wins.")
		}
	}
	return done, nil
}

func (a *API) withdrawVersion(ctx context.Context, by store.Actor, v admin.HostVersion) (admin.Policy, error) {
	return a.Store.Revise(ctx, by, "hosts.withdraw", rollout.Disapprove(v))
}

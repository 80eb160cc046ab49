package api

import (
	"context"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
	"halofy-agent/server/store"
)

func (a *API) policyRoutes() (devices routes, admins []route) {
	s := a.Store
	devices = routes{"GET " + protocol.PolicyPath: byKey(a, MaxRequest, s.Device, a.bundle)}
	return devices, []route{
		reads("/policy", admin.View, "Show a revision of the policy", a.revision).scoped(),
		lists("/policy/history", admin.View, "List the revisions of the policy", unfiltered(s.History)).scoped(),
		reads("/policy/status", admin.View, "Show what is in force, and how far it has spread", a.status).scoped(),
		writes("/policy", admin.Manage, "Publish rules for all, a stage or a team", a.publish).upTo(MaxPublish).scoped(),
		writes("/policy/stage", admin.Manage, "Change whom the stage covers", a.restage),
		writes("/policy/promote", admin.Manage, "Put the stage in force for everyone",
			a.revising("policy.promote", rollout.Promote())),
		writes("/policy/abort", admin.Manage, "End the stage", a.revising("policy.abort", rollout.Abort())),
		writes("/policy/withdraw", admin.Manage, "Withdraw a team's own rules", a.withdraw).scoped(),
		writes("/policy/rollback", admin.Manage, "Return to earlier rules", s.Rollback),
		writes("/policy/reissue", admin.Manage, "Issue what is in force as a new revision", s.Reissue),
		writes("/policy/rotate-key", admin.Govern, "Replace the key that signs the policy", a.rotateKey),
		writes("/hosts/approve", admin.Manage, "Approve a reviewed version of a host", a.approveVersion),
		writes("/hosts/withdraw", admin.Manage, "Withdraw the approval of a version", a.withdrawVersion),
		writes("/switches/off", admin.Manage, "Switch something off", a.switching("switch.off", rollout.Off)),
		writes("/switches/on", admin.Manage, "Switch something on again", a.switching("switch.on", rollout.On)),
	}
}

func (a *API) bundle(r signed, _ store.Device) (any, error) {
	data, err := a.Store.Bundle(r.Context())
	return archive(data), err
}

func (a *API) revision(ctx context.Context, q admin.RevisionQuery) (admin.Revision, error) {
	number, err := a.Store.Revision(ctx)
	if err != nil {
		return admin.Revision{}, err
	}
	if q.Revision != nil {
		number = *q.Revision
	}
	return a.Store.Policy(ctx, number)
}

func (a *API) status(ctx context.Context, _ nothing) (admin.Status, error) {
	return a.Store.Status(ctx)
}

// revise is a step that changes the policy.
type revise[In any] = func(context.Context, store.Actor, In) (admin.Policy, error)

func (a *API) revising(action string, change rollout.Change) revise[nothing] {
	return func(ctx context.Context, by store.Actor, _ nothing) (admin.Policy, error) {
		return a.Store.Revise(ctx, by, action, change)
	}
}

func (a *API) restage(ctx context.Context, by store.Actor, to admin.Audience) (admin.Policy, error) {
	if err := a.findTeams(ctx, to.Teams); err != nil {
		return admin.Policy{}, err
	}
	return a.Store.Revise(ctx, by, "policy.stage", rollout.Restage(to))
}

func (a *API) withdraw(ctx context.Context, by store.Actor, request admin.Withdrawal) (admin.Policy, error) {
	team, err := a.Store.Team(ctx, request.Team)
	if err != nil {
		return admin.Policy{}, err
	}
	return a.Store.Revise(ctx, by, "policy.withdraw", rollout.Withdraw(team))
}

func (a *API) rotateKey(ctx context.Context, by store.Actor, _ nothing) (admin.Policy, error) {
	done, err := a.Store.RotateKey(ctx, by)
	done.Notes = []string{"Back up the database now: devices that have this key refuse a server restored from before it."}
	return done, err
}

func (a *API) switching(action string, change func(bundle.Switch) rollout.Change) revise[bundle.Switch] {
	return func(ctx context.Context, by store.Actor, s bundle.Switch) (done admin.Policy, err error) {
		if s.Name = store.Fold(s.Name); s.Team != "" {
			if s.Team, err = a.Store.Team(ctx, s.Team); err != nil {
				return done, err
			}
		}
		return a.Store.Revise(ctx, by, action, change(s))
	}
}

// findTeams gives each team its one spelling, and refuses one that does not exist.
func (a *API) findTeams(ctx context.Context, teams []string) (err error) {
	if len(teams) > store.MaxTeams {
		return admin.Refuse(protocol.InvalidRequest, "that is over %d teams; name a team above them", store.MaxTeams)
	}
	for i := 0; i < len(teams) && err == nil; i++ {
		teams[i], err = a.Store.Team(ctx, teams[i])
	}
	return err
}

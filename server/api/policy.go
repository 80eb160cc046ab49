package api

import (
	"context"
	"net/http"
	"strconv"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
	"halofy-agent/server/store"
)

func (a *API) policyRoutes() (devices, admins routes) {
	s := a.Store
	devices = routes{"GET " + protocol.PolicyPath: byKey(a, MaxRequest, s.Device, a.bundle)}
	return devices, routes{
		get + "/policy":             a.revision,
		get + "/policy/history":     listing(s.History),
		get + "/policy/status":      func(r *http.Request) (any, error) { return s.Status(r.Context()) },
		post + "/policy":            acting(MaxPublish, a.publish),
		post + "/policy/stage":      acting(MaxRequest, a.restage),
		post + "/policy/promote":    a.revising("policy.promote", rollout.Promote()),
		post + "/policy/abort":      a.revising("policy.abort", rollout.Abort()),
		post + "/policy/withdraw":   acting(MaxRequest, a.withdraw),
		post + "/policy/rollback":   acting(MaxRequest, s.Rollback),
		post + "/policy/reissue":    acting(MaxRequest, s.Reissue),
		post + "/policy/rotate-key": actingOn(a.rotateKey),
		post + "/hosts/approve":     acting(MaxRequest, a.approveVersion),
		post + "/hosts/withdraw":    acting(MaxRequest, a.withdrawVersion),
		post + "/switches/off":      a.switching("switch.off", rollout.Off),
		post + "/switches/on":       a.switching("switch.on", rollout.On),
	}
}

func (a *API) bundle(r signed, _ store.Device) (any, error) {
	data, err := a.Store.Bundle(r.Context())
	return archive(data), err
}

func (a *API) revision(r *http.Request) (any, error) {
	number, err := a.Store.Revision(r.Context())
	if err != nil {
		return nil, err
	}
	if query := r.URL.Query(); query.Has("revision") {
		if number, err = strconv.ParseInt(query.Get("revision"), 10, 64); err != nil {
			return nil, admin.Refuse(protocol.InvalidRequest, `"revision" must be a number; leave it out for the newest`)
		}
	}
	return a.Store.Policy(r.Context(), number)
}

// revising serves a change that takes no body.
func (a *API) revising(action string, change rollout.Change) handler {
	return actingOn(func(ctx context.Context, by store.Actor, _ string) (admin.Policy, error) {
		return a.Store.Revise(ctx, by, action, change)
	})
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

func (a *API) rotateKey(ctx context.Context, by store.Actor, _ string) (admin.Policy, error) {
	done, err := a.Store.RotateKey(ctx, by)
	done.Notes = []string{"Back up the database now: devices that have this key refuse a server restored from before it."}
	return done, err
}

func (a *API) switching(action string, change func(bundle.Switch) rollout.Change) handler {
	return acting(MaxRequest, func(ctx context.Context, by store.Actor, s bundle.Switch) (done admin.Policy, err error) {
		if s.Name = store.Fold(s.Name); s.Team != "" {
			if s.Team, err = a.Store.Team(ctx, s.Team); err != nil {
				return done, err
			}
		}
		return a.Store.Revise(ctx, by, action, change(s))
	})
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

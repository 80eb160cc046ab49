package api

import (
	"context"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

func (a *API) accessRoutes() (devices routes, admins []route) {
	s := a.Store
	return nil, []route{
		reads("/me", admin.Self, "Say who the caller is, and what they may do", a.me),
		writes("/me/logout", admin.Self, "End the caller's own sign-in", a.logOut),
		writes("/people/role", admin.Manage, "Give a person a role in a team, or take it away", s.Assign).scoped(),
		writes("/people/offboard", admin.Manage, "Shut a person out, and revoke all they hold", s.Offboard).scoped(),
		writes("/people/reinstate", admin.Manage, "Let an offboarded person sign in again", s.Reinstate).scoped(),
		writes("/people/unlink", admin.Manage, "Forget a person's account at the provider", s.Unlink).scoped(),
		lists("/groups", admin.View, "List what the provider's groups give", unfiltered(s.Mappings)),
		writes("/groups/map", admin.Govern, "Map a group to a team or a role", s.Map),
		writes("/groups/unmap", admin.Govern, "Remove a group's mapping", s.Unmap),
		lists("/api-tokens", admin.Self, "List the caller's API tokens, or for an owner all", unfiltered(s.APITokens)),
		writes("/api-tokens", admin.Self, "Make an API token with some of the caller's rights", s.NewAPIToken),
		writes("/api-tokens/{id}/revoke", admin.Self, "Revoke an API token", s.RevokeAPIToken),
	}
}

func (a *API) me(ctx context.Context, _ nothing) (admin.Me, error) { return a.Store.Me(ctx) }

func (a *API) logOut(ctx context.Context, _ store.Actor, _ nothing) (nothing, error) {
	return nothing{}, a.Store.LogOut(ctx)
}

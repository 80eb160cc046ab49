package api

import (
	"context"

	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

func (a *API) peopleRoutes() (devices routes, admins []route) {
	s := a.Store
	return nil, []route{
		lists("/people", admin.View, "List people", unfiltered(s.People)),
		writes("/people", admin.Manage, "Add a person, or add teams to one", a.addPerson),
		writes("/people/move", admin.Manage, "Replace a person's teams", s.MovePerson),
		writes("/people/invite", admin.Manage, "Make a link that sets a person's password", a.invite),
		lists("/teams", admin.View, "List teams", unfiltered(s.Teams)),
		writes("/claims", admin.Manage, "Make a one-use claim that signs an account in as a person", s.NewClaim),
		lists("/keys", admin.View, "List sign-ins on devices", a.keys),
		writes("/keys/revoke", admin.Manage, "Revoke one sign-in, or all of a person's", s.RevokeKeys),
	}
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

func (a *API) keys(ctx context.Context, q admin.KeyQuery, p store.Paging) (admin.Page[admin.Key], error) {
	return a.Store.Keys(ctx, q.Person, p)
}

package api

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

func (a *API) peopleRoutes() (devices routes, admins []route) {
	s := a.Store
	return nil, []route{
		lists("/people", admin.View, "List people", s.People).scoped(),
		reads("/people/{email}", admin.View, "Describe a person", s.DescribePerson).scoped(),
		writes("/people", admin.Manage, "Add a person, or add teams to one", a.addPerson).scoped(),
		writes("/people/move", admin.Manage, "Replace a person's teams", s.MovePerson).scoped(),
		writes("/people/invite", admin.Manage, "Make a link that sets a person's password", a.invite).scoped(),
		lists("/teams", admin.View, "List teams", unfiltered(s.Teams)).scoped(),
		writes("/claims", admin.Manage, "Make a claim that signs one account in as a person", s.NewClaim).scoped(),
		lists("/keys", admin.View, "List sign-ins on devices", a.keys).scoped(),
		writes("/keys/revoke", admin.Manage, "Revoke one sign-in, or all of a person's", s.RevokeKeys).scoped(),
	}
}

func (a *API) addPerson(ctx context.Context, by store.Actor, m admin.Membership) (admin.Invited, error) {
	if a.Provider != nil {
		if err := a.Store.MayExpect(ctx, m); err != nil {
			return admin.Invited{}, err
		}
	}
	return a.linked(a.Store.AddPerson(ctx, by, m))
}

func (a *API) invite(ctx context.Context, by store.Actor, m admin.Membership) (admin.Invited, error) {
	if a.Provider != nil {
		return admin.Invited{}, admin.Refuse(protocol.InvalidRequest,
			"this server has no passwords, so nobody needs an invitation; they sign in at %s", a.URL)
	}
	return a.linked(a.Store.Invite(ctx, by, m.Email))
}

// linked turns an invitation's secret into its link. Where there is a provider, nobody is to have it.
func (a *API) linked(invited admin.Invited, err error) (admin.Invited, error) {
	if a.Provider != nil {
		return admin.Invited{Person: invited.Person}, err
	}
	if invited.Invitation != "" {
		invited.Invitation = a.URL + site.InvitePath + invited.Invitation
	}
	return invited, err
}

func (a *API) keys(ctx context.Context, q admin.KeyQuery, p store.Paging) (admin.Page[admin.Key], error) {
	return a.Store.Keys(ctx, q.Person, p)
}

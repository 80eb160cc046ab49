package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// StartingTeam is where someone is put whom nothing places in a team.
const StartingTeam = "everyone"

// Identity is what an OpenID provider has vouched for.
type Identity struct {
	Issuer, Subject string
	Object          string // their id in the provider's directory, if it sends that besides
	Email           string // verified
	Groups          []string
}

// LogInAs signs a browser in, and returns its secret. A first sign-in makes the
// person, and each one brings their groups and teams up to date.
func (s *Store) LogInAs(ctx context.Context, who Identity) (secret string, err error) {
	secret = NewSecret("session")
	return secret, s.announcing(ctx, func(c conn) error {
		id, placed, err := s.identify(c, who)
		if err != nil {
			return err
		}
		person, err := c.personAt(id)
		if err == nil {
			err = inService(person)
		}
		if err == nil {
			err = c.retirePassword(id, person)
		}
		if err == nil {
			err = c.followGroups(id, person, who, placed)
		}
		if err != nil {
			return err
		}
		return c.logIn(id, person.Email, Browser, digest(secret), "through "+who.Issuer)
	})
}

// identify returns the person, and the teams that their last sign-in put them in.
// The address finds them only the first time: a provider may give it to someone else.
func (s *Store) identify(c conn, who Identity) (id int64, placed []string, err error) {
	err = c.row(`UPDATE identities SET email = $3, object = $4 WHERE issuer = $1 AND subject = $2
		RETURNING person, teams`, who.Issuer, who.Subject, storable(who.Email), storable(who.Object)).
		Scan(&id, document{&placed})
	if !errors.Is(err, sql.ErrNoRows) {
		return id, placed, err
	}
	email, err := parseEmail(who.Email)
	if err != nil {
		return 0, nil, err
	}
	id, made, err := s.makePerson(c, email)
	if err == nil && made {
		err = c.audit(Actor(email), "person.add", email, "at their first sign-in")
	}
	if err != nil {
		return 0, nil, err
	}
	err = c.row(`INSERT INTO identities VALUES ($1, $2, $3, '[]', $4, $5) ON CONFLICT DO NOTHING RETURNING person`,
		id, who.Issuer, who.Subject, email, storable(who.Object)).Scan(&id)
	// SCIM puts people in the starting team, which their groups are to replace.
	return id, []string{StartingTeam}, ifAbsent(err, admin.Forbidden, "another account at your provider has signed in "+
		"as %s; if both are yours, ask an administrator to run `halofyctl people unlink`", email)
}

// followGroups replaces the teams that groups gave a person, and keeps those given by hand.
func (c conn) followGroups(id int64, person admin.Person, who Identity, placed []string) error {
	if err := c.exec(`DELETE FROM person_groups WHERE person = $1`, id); err != nil {
		return err
	}
	for _, group := range who.Groups {
		if group = Fold(group); event.IsLabel(group) { // no other can be mapped
			if err := c.exec(`INSERT INTO person_groups VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, group); err != nil {
				return err
			}
		}
	}
	var mapped []string
	if err := c.each(collect(&mapped), `SELECT m.team FROM person_groups g JOIN mappings m ON m.name = g.name
		WHERE g.person = $1 AND m.role = 'member' ORDER BY m.id`, id); err != nil {
		return err
	}
	byHand := without(person.Teams, placed)
	if placed = without(mapped, byHand); len(byHand)+len(placed) == 0 {
		placed = []string{StartingTeam}
	}
	// Those that stay keep their order, and with it the default.
	gone := without(person.Teams, slices.Concat(byHand, placed))
	if added := without(placed, person.Teams); len(gone)+len(added) > 0 {
		teams := append(without(person.Teams, gone), added...)
		if err := c.move(Actor(person.Email), id, person.Email, teams[:min(len(teams), MaxTeams)]); err != nil {
			return err
		}
	}
	if err := c.exec(`UPDATE identities SET teams = $1 WHERE person = $2 AND issuer = $3`,
		document{placed}, id, who.Issuer); err != nil {
		return err
	}
	return c.rankAfterGroups(id, person)
}

// rankAfterGroups records a change of rights that a person's groups have brought.
func (c conn) rankAfterGroups(id int64, before admin.Person) error {
	after, err := c.personAt(id)
	if err != nil || slices.Equal(before.Rights, after.Rights) {
		return err
	}
	if err := c.rank(`= $1`, id); err != nil {
		return err
	}
	return c.audit(Actor(after.Email), "role.groups", after.Email, after.Rights.String())
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

// MayExpect refuses to add someone ahead of their first sign-in, if the caller could not move them from
// StartingTeam after it. They need no invitation, so they would work in the caller's team unasked.
func (s *Store) MayExpect(ctx context.Context, m admin.Membership) error {
	c := s.reading(ctx)
	var known bool
	err := c.row(`SELECT EXISTS (SELECT 1 FROM people WHERE email = $1)`, storable(Fold(m.Email))).Scan(&known)
	if known || err != nil {
		return err
	}
	if !c.caller().Reaches(StartingTeam) {
		return admin.Refuse(admin.Forbidden, "%.80s has yet to sign in, and could be of any team; "+
			"ask an administrator of the whole organization to add them, or to map their group", m.Email)
	}
	return c.mayPlace(&admin.Person{Teams: []string{StartingTeam}}, m.Teams)
}

// Unlink lets the next account that the provider vouches for with a person's address sign in as them.
func (s *Store) Unlink(ctx context.Context, by Actor, who admin.Someone) (admin.Person, error) {
	return s.changePerson(ctx, who.Email, func(c conn, id int64, person admin.Person) error {
		if err := c.mayBecome(c.caller().Rights, id, person); err != nil {
			return err
		}
		for _, table := range []string{"identities", "logins"} {
			if err := c.exec(`DELETE FROM `+table+` WHERE person = $1`, id); err != nil {
				return err
			}
		}
		return c.audit(by, "person.unlink", person.Email, "")
	})
}

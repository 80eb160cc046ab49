package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// User is a person as a SCIM client knows them. Those who came another way are
// users too, under their address, so that the client can deactivate them.
type User struct {
	ID, Email            string // never changed by the client
	UserName, ExternalID string
	Active               bool
	Deleted              bool
	Created              time.Time

	row       int64
	said      bool // what the client last said of Active
	inService bool // Active, before any change
}

// UserQuery selects users. An empty field selects all.
type UserQuery struct {
	UserName, ExternalID, Email string
	Skip, Count                 int
}

const (
	fromUsers   = ` FROM people p LEFT JOIN provisioned v ON v.person = p.id`
	selectUsers = `SELECT p.id, p.uid, p.email, coalesce(v.user_name, p.email), coalesce(v.external_id, ''),
		p.offboarded IS NULL, coalesce(v.active, TRUE), p.created` + fromUsers
	notDeleted = `v.deleted IS NOT TRUE`
)

func scanUser(row scanner, u *User) error {
	err := row.Scan(&u.row, &u.ID, &u.Email, &u.UserName, &u.ExternalID, &u.inService, &u.said, instant{&u.Created})
	u.Active = u.inService
	return err
}

// Users returns some of the users that a query selects, and how many it selects in all.
func (s *Store) Users(ctx context.Context, q UserQuery) (users []User, total int, err error) {
	return s.reading(ctx).users(q)
}

func (c conn) users(q UserQuery) (users []User, total int, err error) {
	var w conditions
	w.add(notDeleted)
	if name := Fold(q.UserName); name != "" {
		w.add(`p.id IN (SELECT person FROM provisioned WHERE folded = ? UNION SELECT id FROM people WHERE email = ?)
			AND coalesce(v.folded, p.email) = ?`, name, name, name)
	}
	if q.ExternalID != "" {
		w.add(`v.external_id = ?`, q.ExternalID)
	}
	if q.Email != "" {
		w.add(`p.email = ?`, Fold(q.Email))
	}
	if err := c.row(`SELECT count(*)`+fromUsers+w.where(), w.args...).Scan(&total); err != nil {
		return nil, 0, err
	}
	query := selectUsers + w.where() + w.bind(` ORDER BY p.id LIMIT ? OFFSET ?`, q.Count, q.Skip)
	err = c.each(func(row scanner) error {
		users = append(users, User{})
		return scanUser(row, &users[len(users)-1])
	}, query, w.args...)
	return users, total, err
}

// User returns one user.
func (s *Store) User(ctx context.Context, id string) (User, error) { return s.reading(ctx).user(id) }

func (c conn) user(id string) (u User, err error) {
	err = scanUser(c.row(selectUsers+` WHERE p.uid = $1 AND `+notDeleted, id), &u)
	return u, ifAbsent(err, admin.NotFound, "no user has that id; list the users to find it")
}

// AddUser makes a person, or takes on one whom the client does not have yet.
func (s *Store) AddUser(ctx context.Context, by Actor, wanted User) (u User, err error) {
	email, err := parseEmail(wanted.Email)
	if err != nil {
		return u, err
	}
	err = s.announcing(ctx, func(c conn) error {
		email, err := c.knownAs(email, wanted.ExternalID)
		if err != nil {
			return err
		}
		id, made, err := s.makePerson(c, email)
		if err == nil && made {
			if _, err = c.setTeams(id, []string{StartingTeam}); err == nil {
				err = c.audit(by, "person.add", email, StartingTeam)
			}
		}
		if err != nil {
			return err
		}
		err = c.row(`SELECT person FROM provisioned WHERE person = $1 AND NOT deleted`, id).Scan(&id)
		if !errors.Is(err, sql.ErrNoRows) {
			return cmp.Or(err, admin.Refuse(admin.Conflict, "%s is a user already; update that user", email))
		}
		if err := scanUser(c.row(selectUsers+` WHERE p.id = $1`, id), &u); err != nil {
			return err
		}
		u.UserName, u.ExternalID, u.Active = wanted.UserName, wanted.ExternalID, wanted.Active
		u, err = c.provision(by, u)
		return err
	})
	return u, err
}

// ChangeUser stores what change makes of a user.
func (s *Store) ChangeUser(ctx context.Context, by Actor, id string, change func(*User) error) (u User, err error) {
	err = s.announcing(ctx, func(c conn) (err error) {
		if u, err = c.user(id); err != nil {
			return err
		}
		u.Active = u.said
		if err := change(&u); err != nil {
			return err
		}
		u, err = c.provision(by, u)
		return err
	})
	return u, err
}

// provision reinstates only someone whom the client itself had deactivated: it
// says "active" with every update, and that must not undo an offboarding by hand.
func (c conn) provision(by Actor, u User) (_ User, err error) {
	if u.UserName == "" || !event.IsLabel(u.UserName) || !event.IsLabel(u.ExternalID) {
		return u, admin.Refuse(protocol.InvalidRequest, "userName is missing, or it or externalId is not short text; fix it")
	}
	switch {
	case !u.Active && u.inService:
		_, err = c.offboard(by, u.row, u.Email)
	case u.Active && !u.said:
		err = c.reinstate(by, u.row, u.Email)
	}
	if err == nil && !u.Active {
		err = c.offboardDoubles(by, u)
	}
	if err != nil {
		return u, err
	}
	if err := c.exec(`INSERT INTO provisioned VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (person)
		DO UPDATE SET user_name = $2, folded = $3, external_id = $4, active = $5, deleted = $6`,
		u.row, u.UserName, Fold(u.UserName), u.ExternalID, u.Active, u.Deleted); err != nil || u.Deleted {
		return u, err
	}
	if _, named, err := c.users(UserQuery{UserName: u.UserName}); err != nil || named > 1 && u.Active {
		return u, cmp.Or(err, admin.Refuse(admin.Conflict, "another user has that userName; choose a different one"))
	}
	return c.user(u.ID)
}

package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"halofy-agent/server/admin"
	"halofy-agent/server/vault"
)

// AddPerson makes a person, or adds teams to one who exists. Someone who has no
// password yet is invited to set one; Invitation is then the link's secret.
func (s *Store) AddPerson(ctx context.Context, by Actor, m admin.Membership) (invited admin.Invited, err error) {
	email, err := parseEmail(m.Email)
	if err != nil {
		return invited, err
	}
	err = s.writing(ctx, func(c conn) error {
		uid := newID("per")
		if err := c.exec(`INSERT INTO people (uid, email, role, password, data_key, created)
			VALUES ($1, $2, 'member', '', $3, $4) ON CONFLICT (email) DO UPDATE SET role = people.role`,
			uid, email, s.master.Wrap(vault.NewKey(), uid), c.now); err != nil {
			return err
		}
		id, person, err := c.person(email)
		if err != nil {
			return err
		}
		if person.Teams, err = c.setTeams(id, append(person.Teams, m.Teams...)); err != nil {
			return err
		}
		if invited.Person = person; !person.HasPassword {
			if invited, err = c.invite(id, person); err != nil {
				return err
			}
		}
		return c.audit(by, "person.add", email, strings.Join(person.Teams, " "))
	})
	return invited, err
}

// People lists people by email address.
func (s *Store) People(ctx context.Context, p Paging) (admin.Page[admin.Person], error) {
	return list(s.reading(ctx), p.limit(), func(row scanner, person *admin.Person) (string, error) {
		_, err := scanPerson(row, person)
		return person.Email, err
	}, selectPeople+`WHERE email > $1 ORDER BY email`, p.After)
}

// PasswordHash returns a person's hash. It is empty if there is no such person,
// or they have set no password.
func (s *Store) PasswordHash(ctx context.Context, email string) (hash string, err error) {
	if !IsLabel(Fold(email)) {
		return "", nil
	}
	err = s.reading(ctx).row(`SELECT password FROM people WHERE email = $1`, Fold(email)).Scan(&hash)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return hash, err
}

const selectPeople = `SELECT id, uid, email, role, password <> '', created,
	(SELECT coalesce(string_agg(t.path, ' ' ORDER BY m.place), '')
		FROM members m JOIN teams t ON t.id = m.team WHERE m.person = people.id)
	FROM people `

func scanPerson(row scanner, p *admin.Person) (id int64, err error) {
	var teams string
	err = row.Scan(&id, &p.ID, &p.Email, &p.Role, &p.HasPassword, instant{&p.Created}, &teams)
	p.Teams = strings.Fields(teams)
	return id, err
}

// person finds someone in the caller's reach.
func (c conn) person(email string) (id int64, person admin.Person, err error) {
	if email, err = parseEmail(email); err != nil {
		return 0, person, err
	}
	var w conditions
	w.add(`email = ?`, email)
	w.reached(c, `people.id`, "")
	id, err = scanPerson(c.row(selectPeople+w.where(), w.args...), &person)
	return id, person, ifAbsent(err, admin.NotFound,
		"nobody has the address %s; see `halofyctl people list`, or add them with `halofyctl people add`", email)
}

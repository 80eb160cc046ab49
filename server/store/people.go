package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"halofy-agent/protocol/event"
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
	err = s.announcing(ctx, func(c conn) error {
		id, _, err := s.makePerson(c, email)
		if err != nil {
			return err
		}
		person, err := c.personAt(id)
		if err != nil {
			return err
		}
		teams := slices.Concat(person.Teams, m.Teams)
		if err := cmp.Or(inService(person), c.mayChange(person), c.mayPlace(&person, teams)); err != nil {
			return err
		}
		if person.Teams, err = c.setTeams(id, teams); err != nil {
			return err
		}
		// Someone whom the caller may not invite is still added.
		if invited.Person = person; !person.HasPassword && c.mayBecome(c.caller().Rights, id, person) == nil {
			if invited, err = c.invite(id, person); err != nil {
				return err
			}
		}
		return c.audit(by, "person.add", email, strings.Join(person.Teams, " "))
	})
	return invited, err
}

// makePerson returns the row of someone, who is made, in no team yet, if they are new.
func (s *Store) makePerson(c conn, email string) (id int64, made bool, err error) {
	uid := newID("per")
	err = c.row(`INSERT INTO people (uid, email, role, password, data_key, created)
		VALUES ($1, $2, 'member', '', $3, $4) ON CONFLICT (email) DO UPDATE SET role = people.role RETURNING id, uid = $1`,
		uid, email, s.master.Wrap(vault.NewKey(), uid), c.now).Scan(&id, &made)
	return id, made, err
}

// People lists people by email address.
func (s *Store) People(ctx context.Context, q admin.PeopleQuery, p Paging) (admin.Page[admin.Person], error) {
	c := s.reading(ctx)
	var w conditions
	w.add(`email > ?`, p.After)
	w.reached(c, `people.id`, "")
	if q.Team != "" {
		path, err := c.existingTeam(q.Team)
		if err != nil {
			return admin.Page[admin.Person]{}, err
		}
		w.add(`people.id IN (SELECT person FROM members JOIN teams t ON t.id = team WHERE ` + w.under(`path`, path) + `)`)
	}
	if name := Fold(q.Name); name != "" {
		w.add(`replace(email, ?, '') <> email`, name)
	}
	if q.WithRole {
		w.add(`role <> 'member'`)
	}
	return list(c, p.limit(), func(row scanner, person *admin.Person) (string, error) {
		_, err := scanPerson(row, person)
		return person.Email, err
	}, selectPeople+w.where()+` ORDER BY email`, w.args...)
}

// DescribePerson returns one person.
func (s *Store) DescribePerson(ctx context.Context, email string) (admin.Person, error) {
	_, person, err := s.reading(ctx).person(email)
	return person, err
}

// PasswordHash returns a person's hash. It is empty if there is no such person,
// or they have set no password.
func (s *Store) PasswordHash(ctx context.Context, email string) (hash string, err error) {
	if !event.IsLabel(Fold(email)) {
		return "", nil
	}
	err = s.reading(ctx).row(`SELECT password FROM people WHERE email = $1`, Fold(email)).Scan(&hash)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return hash, err
}

const selectPeople = `SELECT id, uid, email, role, password <> '', created, offboarded,
	(SELECT coalesce(string_agg(t.path, ' ' ORDER BY m.place), '')
		FROM members m JOIN teams t ON t.id = m.team WHERE m.person = people.id),
	(SELECT coalesce(string_agg(held.role || ':' || held.team || CASE WHEN held.content THEN ':content' ELSE '' END,
		' ' ORDER BY held.team, held.role, held.content), '') FROM ` + heldRights + `)
	FROM people `

func scanPerson(row scanner, p *admin.Person) (id int64, err error) {
	var teams, rights string
	err = row.Scan(&id, &p.ID, &p.Email, &p.Role, &p.HasPassword, instant{&p.Created}, instant{&p.Offboarded},
		&teams, &rights)
	p.Teams = strings.Fields(teams)
	for right := range strings.FieldsSeq(rights) {
		parts := strings.Split(right, ":")
		p.Rights = append(p.Rights, admin.Right{Role: admin.Role(parts[0]), Team: parts[1], Content: len(parts) > 2})
	}
	return id, err
}

// personAt returns someone by their row, wherever they are.
func (c conn) personAt(id int64) (person admin.Person, err error) {
	_, err = scanPerson(c.row(selectPeople+`WHERE id = $1`, id), &person)
	return person, err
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

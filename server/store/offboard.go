package store

import (
	"context"
	"fmt"

	"halofy-agent/server/admin"
)

// Offboard shuts a person out, and keeps what they have shared.
func (s *Store) Offboard(ctx context.Context, by Actor, who admin.Someone) (done admin.Offboarded, err error) {
	_, err = s.changePerson(ctx, who.Email, func(c conn, id int64, person admin.Person) (err error) {
		done, err = c.offboard(by, id, person.Email)
		return err
	})
	return done, err
}

// Reinstate lets someone who was offboarded sign in again, as a member.
func (s *Store) Reinstate(ctx context.Context, by Actor, who admin.Someone) (admin.Person, error) {
	return s.changePerson(ctx, who.Email, func(c conn, id int64, person admin.Person) error {
		return c.reinstate(by, id, person.Email)
	})
}

// changePerson takes a step on someone whom the caller may change, and returns them as it leaves them.
func (s *Store) changePerson(ctx context.Context, email string, step func(conn, int64, admin.Person) error,
) (person admin.Person, err error) {
	err = s.announcing(ctx, func(c conn) (err error) {
		var id int64
		if id, person, err = c.person(email); err != nil {
			return err
		}
		if err := c.mayChange(person); err != nil {
			return err
		}
		if err := step(c, id, person); err != nil {
			return err
		}
		person, err = c.personAt(id)
		return err
	})
	return person, err
}

// offboard ends every way in that a person has, or was about to have.
func (c conn) offboard(by Actor, id int64, email string) (done admin.Offboarded, err error) {
	done.Email = email
	if err := c.exec(`UPDATE people SET offboarded = coalesce(offboarded, $2), password = '', role = 'member'
		WHERE id = $1`, id, c.now); err != nil {
		return done, err
	}
	if done.Keys, err = c.revokeKeys("person", id); err != nil {
		return done, err
	}
	if done.Sessions, err = c.endLogins(id); err != nil {
		return done, err
	}
	if done.Tokens, err = c.endTokens(id); err != nil {
		return done, err
	}
	for _, table := range []string{"invitations", "claims", "authorizations", "rights", "person_groups"} {
		if err := c.exec(`DELETE FROM `+table+` WHERE person = $1`, id); err != nil {
			return done, err
		}
	}
	return done, c.audit(by, "person.offboard", email,
		fmt.Sprintf("revoked %d keys, %d sessions and %d tokens", done.Keys, done.Sessions, done.Tokens))
}

func (c conn) reinstate(by Actor, id int64, email string) error {
	changed, err := c.affect(`UPDATE people SET offboarded = NULL WHERE id = $1 AND offboarded IS NOT NULL`, id)
	if changed == 0 {
		return err
	}
	return c.audit(by, "person.reinstate", email, "")
}

// activePerson is person for someone who has not been offboarded.
func (c conn) activePerson(email string) (id int64, person admin.Person, err error) {
	if id, person, err = c.person(email); err == nil {
		err = inService(person)
	}
	return id, person, err
}

func inService(person admin.Person) error {
	if person.Offboarded.IsZero() {
		return nil
	}
	return admin.Refuse(admin.Forbidden,
		"%s was offboarded; an administrator can undo that with `halofyctl people reinstate`", person.Email)
}

package store

import (
	"context"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// InvitationLifetime is how long an invitation link works.
const InvitationLifetime = 7 * 24 * time.Hour

// Invite lets a person set a new password, and withdraws earlier invitations.
// Invitation is the link's secret.
func (s *Store) Invite(ctx context.Context, by Actor, email string) (invited admin.Invited, err error) {
	err = s.writing(ctx, func(c conn) error {
		id, person, err := c.activePerson(email)
		if err == nil {
			err = c.mayBecome(c.caller().Rights, id, person)
		}
		if err != nil {
			return err
		}
		if err := c.withdrawInvitations(id); err != nil {
			return err
		}
		if invited, err = c.invite(id, person); err != nil {
			return err
		}
		return c.audit(by, "person.invite", person.Email, "")
	})
	return invited, err
}

// Invitee returns the email address that an invitation is for.
func (s *Store) Invitee(ctx context.Context, secret string) (email string, err error) {
	c := s.reading(ctx)
	err = c.row(`SELECT p.email FROM invitations i JOIN people p ON p.id = i.person
		WHERE i.digest = $1 AND i.expires > $2`, digest(secret), c.now).Scan(&email)
	return email, ifNoInvitation(err)
}

// SetPassword spends an invitation, and signs out whoever knew the old password.
func (s *Store) SetPassword(ctx context.Context, secret, hash string) error {
	return s.announcing(ctx, func(c conn) error {
		var id int64
		var maker admin.Rights
		if err := c.row(`DELETE FROM invitations WHERE digest = $1 AND expires > $2 RETURNING person, maker`,
			digest(secret), c.now).Scan(&id, document{&maker}); err != nil {
			return ifNoInvitation(err)
		}
		person, err := c.personAt(id)
		if err == nil {
			err = stillAllowed(person, c.mayBecome(maker, id, person))
		}
		if err == nil {
			err = c.outgrowPassword(id, person)
		}
		if err != nil {
			return err
		}
		if _, err := c.endLogins(id); err != nil {
			return err
		}
		if err := c.exec(`UPDATE people SET inviter = $1 WHERE id = $2`, document{maker}, id); err != nil {
			return err
		}
		if err := c.replacePassword(id, hash); err != nil {
			return err
		}
		return c.audit(Actor(person.Email), "person.password", person.Email, "")
	})
}

func (c conn) invite(id int64, person admin.Person) (admin.Invited, error) {
	secret, expires := NewSecret("invite"), c.now+int64(InvitationLifetime)
	return admin.Invited{Person: person, Invitation: secret, Expires: timeOf(expires)},
		c.exec(`INSERT INTO invitations VALUES ($1, $2, $3, $4)`, digest(secret), id, expires, document{c.caller().Rights})
}

func (c conn) withdrawInvitations(person int64) error {
	return c.exec(`DELETE FROM invitations WHERE person = $1`, person)
}

func ifNoInvitation(err error) error {
	return ifAbsent(err, protocol.InvalidGrant, "this invitation was used or has expired; ask for a new one")
}

package store

import (
	"context"
	"fmt"

	"halofy-agent/server/admin"
)

// PasswordChange replaces the caller's password. Old is the hash that they have just matched.
type PasswordChange struct {
	Old, New       string
	SignOutDevices bool
}

// ChangePassword shuts out whoever else knew the old password. It ends the caller's session too, in case
// that was copied, and returns the secret of a new one.
//
// people.inviter stays as it is: whoever was handed the password, and whoever kept it, can both do this.
func (s *Store) ChangePassword(ctx context.Context, change PasswordChange) (secret string, ended admin.Ended, _ error) {
	secret = NewSecret("session")
	err := s.announcing(ctx, func(c conn) (err error) {
		id, email := c.caller().person, c.caller().Email
		if err := c.stillHas(id, change.Old); err != nil {
			return err
		}
		if err := c.replacePassword(id, change.New); err != nil {
			return err
		}
		if ended.Sessions, err = c.endLogins(id); err != nil {
			return err
		}
		ended.Sessions = max(ended.Sessions-1, 0) // not counting their own
		if ended.Tokens, err = c.endTokens(id); err != nil {
			return err
		}
		if change.SignOutDevices {
			if ended.Keys, err = c.revokeKeys("person", id); err != nil {
				return err
			}
		}
		if err := c.audit(Actor(email), "person.password", email, fmt.Sprintf(
			"changed it, and revoked %d keys, %d sessions and %d tokens", ended.Keys, ended.Sessions, ended.Tokens,
		)); err != nil {
			return err
		}
		return c.logIn(id, email, Browser, digest(secret), "by password")
	})
	return secret, ended, err
}

// stillHas refuses a password that was replaced while it was being checked, which takes long enough
// for someone who keeps signing in to outlast a change.
func (c conn) stillHas(person int64, hash string) error {
	err := c.row(`SELECT id FROM people WHERE id = $1 AND password = $2`, person, hash).Scan(&person)
	return ifAbsent(err, admin.Unauthorized, "the password has just been changed; use the new one")
}

// replacePassword also withdraws links that would set another, and what the old one approved that is still to be used.
func (c conn) replacePassword(person int64, hash string) error {
	if err := c.exec(`UPDATE people SET password = $2 WHERE id = $1`, person, hash); err != nil {
		return err
	}
	if err := c.exec(`DELETE FROM authorizations WHERE person = $1 AND state = 'approved'`, person); err != nil {
		return err
	}
	if err := c.exec(`DELETE FROM takeouts WHERE state = 'approved'
		AND account_key IN (SELECT id FROM account_keys WHERE person = $1)`, person); err != nil {
		return err
	}
	return c.withdrawInvitations(person)
}

// retirePassword removes the password of someone who has come through the provider, and signs out the devices
// that it approved. Nothing tells their own from one of somebody who knew it, and each reads their memories.
func (c conn) retirePassword(id int64, person admin.Person) error {
	if !person.HasPassword {
		return nil
	}
	if err := c.replacePassword(id, ""); err != nil {
		return err
	}
	sessions, err := c.endLogins(id) // or they would get the roles of the person's groups
	if err != nil {
		return err
	}
	keys, err := c.revokeKeys("NOT claimed AND person", id)
	if err != nil {
		return err
	}
	return c.audit(Actor(person.Email), "person.password", person.Email,
		fmt.Sprintf("gave it up for single sign-on, and revoked %d keys and %d sessions", keys, sessions))
}

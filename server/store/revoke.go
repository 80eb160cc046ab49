package store

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// RevokeKeys revokes one account key, or all of a person's.
func (s *Store) RevokeKeys(ctx context.Context, by Actor, r admin.Revocation) (revoked admin.Revoked, err error) {
	if (r.Key == "") == (r.Person == "") || !event.IsLabel(r.Key) {
		return revoked, admin.Refuse(protocol.InvalidRequest, "name either a key or a person")
	}
	err = s.announcing(ctx, func(c conn) (err error) {
		var row int64
		var person admin.Person
		column, subject := "person", Fold(r.Person)
		if r.Person != "" {
			if row, person, err = c.person(r.Person); err == nil {
				err = c.mayReachAll(person)
			}
		} else {
			var w conditions
			w.add(`(uid = ? OR public = ?)`, r.Key, r.Key)
			w.reached(c, `person`, `team`)
			column, err = "id", c.row(`SELECT id, uid FROM account_keys`+w.where(), w.args...).Scan(&row, &subject)
		}
		if err != nil {
			return ifAbsent(err, admin.NotFound, "there is no key %q; see `halofyctl keys list`", r.Key)
		}
		if revoked.Keys, err = c.revokeKeys(column, row); err != nil {
			return err
		}
		return c.audit(by, "key.revoke", subject, "")
	})
	return revoked, err
}

// RevokeOwnKey revokes a sign-in of the caller's own.
func (s *Store) RevokeOwnKey(ctx context.Context, by Actor, in admin.OwnSignIn) (revoked admin.Revoked, err error) {
	err = s.announcing(ctx, func(c conn) error {
		ids, err := firstColumn[string](c, `SELECT k.uid`+fromKeys+`WHERE k.person = $1 AND d.uid = $2
			AND k.account = $3 AND k.revoked IS NULL`, c.caller().person, storable(in.Device), storable(in.Account))
		if err == nil && len(ids) == 0 {
			err = admin.Refuse(admin.NotFound, "you are not signed in there; see My data for where you are")
		}
		if err != nil {
			return err
		}
		for _, id := range ids {
			if _, err := c.revokeKeys("uid", id); err != nil {
				return err
			}
			if err := c.audit(by, "key.revoke", id, "their own"); err != nil {
				return err
			}
		}
		revoked.Keys = int64(len(ids))
		return nil
	})
	return revoked, err
}

// Logout revokes an account's key at its own request.
func (s *Store) Logout(ctx context.Context, a Account) error {
	return s.announcing(ctx, func(c conn) error {
		if _, err := c.revokeKeys("id", a.row); err != nil {
			return err
		}
		return c.audit(Actor(a.Person.Email), "key.logout", a.id, "")
	})
}

// revokeKeys revokes the keys with a value in a column, which other conditions may precede.
func (c conn) revokeKeys(column string, value any) (int64, error) {
	if err := c.markDevicesOf(column+` = $1`, value); err != nil {
		return 0, err
	}
	return c.affect(`UPDATE account_keys SET revoked = $2 WHERE revoked IS NULL AND `+column+` = $1`, value, c.now)
}

package store

import (
	"context"
	"database/sql"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// MaxLifetime is the longest life of a token or claim that expires at all.
const MaxLifetime = 3650 * 24 * time.Hour

// expiry returns the time that is the given number of seconds away.
func (c conn) expiry(seconds int64) (int64, error) {
	if seconds < 1 || seconds > int64(MaxLifetime/time.Second) {
		return 0, admin.Refuse(protocol.InvalidRequest, "the lifetime is out of range; choose from 1 second to 3650 days")
	}
	return c.now + seconds*int64(time.Second), nil
}

const tokenColumns = `id, uid, uses, max_uses, created, expires, revoked`

func scanToken(row scanner, t *admin.Token) (id string, err error) {
	err = row.Scan(&id, &t.ID, &t.Uses, &t.MaxUses, instant{&t.Created}, instant{&t.Expires}, instant{&t.Revoked})
	return id, err
}

// NewToken makes an enrollment token.
func (s *Store) NewToken(ctx context.Context, by Actor, limits admin.NewToken) (token admin.Token, err error) {
	if limits.MaxUses < 0 {
		return token, admin.Refuse(protocol.InvalidRequest, "the number of uses is negative; use 0 for no limit")
	}
	token.Secret = NewSecret("enroll")
	err = s.writing(ctx, func(c conn) (err error) {
		expires := sql.NullInt64{Valid: limits.Lifetime != 0}
		if expires.Valid {
			if expires.Int64, err = c.expiry(limits.Lifetime); err != nil {
				return err
			}
		}
		if _, err := scanToken(c.row(`INSERT INTO tokens (uid, digest, uses, max_uses, created, expires)
			VALUES ($1, $2, 0, $3, $4, $5) RETURNING `+tokenColumns,
			newID("tok"), digest(token.Secret), limits.MaxUses, c.now, expires), &token); err != nil {
			return err
		}
		return c.audit(by, "token.new", token.ID, "")
	})
	return token, err
}

// Tokens lists enrollment tokens, oldest first.
func (s *Store) Tokens(ctx context.Context, p Paging) (admin.Page[admin.Token], error) {
	return listByID(s.reading(ctx), p, scanToken, `SELECT `+tokenColumns+` FROM tokens WHERE id > $1 ORDER BY id`)
}

// RevokeToken stops a token from enrolling more devices.
func (s *Store) RevokeToken(ctx context.Context, by Actor, id string) (token admin.Token, err error) {
	err = s.writing(ctx, func(c conn) error {
		if _, err := scanToken(c.row(`UPDATE tokens SET revoked = coalesce(revoked, $1) WHERE uid = $2
			RETURNING `+tokenColumns, c.now, id), &token); err != nil {
			return ifAbsent(err, admin.NotFound, "no token has that id; see `halofyctl devices tokens`")
		}
		return c.audit(by, "token.revoke", id, "")
	})
	return token, err
}

// useToken counts one use of a token, and returns its row and its id.
func (c conn) useToken(secret string) (row int64, id string, err error) {
	err = c.row(`UPDATE tokens SET uses = uses + 1 WHERE digest = $1 AND revoked IS NULL
		AND (expires IS NULL OR expires > $2) AND (max_uses = 0 OR uses < max_uses) RETURNING id, uid`,
		digest(secret), c.now).Scan(&row, &id)
	return row, id, ifAbsent(err, protocol.InvalidGrant,
		"the enrollment token is unknown, used up, expired or revoked; make another with `halofyctl devices token`")
}

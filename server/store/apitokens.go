package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

const (
	// MaxAPITokenLifetime is the longest life of an API token.
	MaxAPITokenLifetime = 366 * 24 * time.Hour
	// APITokenPrefix starts every API token.
	APITokenPrefix = "halofy_api_"
)

const selectAPITokens = `SELECT t.id, t.uid, t.name, t.role, t.team, t.content, coalesce(p.email, ''),
	t.created, t.expires, t.used, t.revoked FROM api_tokens t LEFT JOIN people p ON p.id = t.person`

func scanAPIToken(row scanner, t *admin.APIToken) (id string, err error) {
	err = row.Scan(&id, &t.ID, &t.Name, &t.Role, &t.Team, &t.Content, &t.Maker,
		instant{&t.Created}, instant{&t.Expires}, instant{&t.Used}, instant{&t.Revoked})
	return id, err
}

// NewAPIToken makes a token with some of the caller's rights.
func (s *Store) NewAPIToken(ctx context.Context, by Actor, n admin.NewAPIToken) (token admin.APIToken, err error) {
	err = s.writing(ctx, func(c conn) (err error) {
		maker := c.caller()
		switch n.Name = strings.TrimSpace(n.Name); {
		case maker.token: // it could outlive its own expiry and revocation
			return admin.Refuse(admin.Forbidden, "a token cannot make tokens; run `halofyctl login`, or use admin.token")
		case n.Name == "" || !event.IsLabel(n.Name):
			return admin.Refuse(protocol.InvalidRequest, "a token needs a short, printable name; say what will use it")
		case n.Lifetime < 1 || n.Lifetime > int64(MaxAPITokenLifetime/time.Second):
			return admin.Refuse(protocol.InvalidRequest, "the lifetime is out of range; choose from 1 second to 366 days")
		}
		if n.Right, err = c.givable(n.Right, admin.Provisioner); err != nil {
			return err
		}
		if n.Role == admin.Provisioner && n.Team != "" {
			return admin.Refuse(protocol.InvalidRequest, "a provisioner serves the whole organization; leave out the team")
		}
		token = admin.APIToken{
			ID: newID("api"), Secret: NewSecret("api"), Name: n.Name, Right: n.Right, Maker: maker.Email,
			Created: timeOf(c.now), Expires: timeOf(c.now + n.Lifetime*int64(time.Second)),
		}
		if err := c.exec(`INSERT INTO api_tokens (uid, digest, person, name, role, team, content, created, expires)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			token.ID, digest(token.Secret), sql.NullInt64{Int64: maker.person, Valid: maker.Email != ""},
			n.Name, n.Role, n.Team, n.Content, c.now, token.Expires.UnixNano()); err != nil {
			return err
		}
		return c.audit(by, "apitoken.new", token.ID, n.String())
	})
	return token, err
}

// ownTokens selects the tokens that the caller made, or for an owner of the whole organization, all.
func (c conn) ownTokens() (w conditions) {
	if caller := c.caller(); !caller.Rights.Allow(admin.Govern, "") {
		w.add(`t.person = ?`, caller.person)
	}
	return w
}

// APITokens lists tokens, oldest first.
func (s *Store) APITokens(ctx context.Context, p Paging) (admin.Page[admin.APIToken], error) {
	c := s.reading(ctx)
	return listWhere(c, p, scanAPIToken, selectAPITokens, c.ownTokens(), `t.id`)
}

// RevokeAPIToken ends a token.
func (s *Store) RevokeAPIToken(ctx context.Context, by Actor, id string) (token admin.APIToken, err error) {
	err = s.writing(ctx, func(c conn) error {
		w := c.ownTokens()
		w.add(`t.uid = ?`, id)
		if _, err := scanAPIToken(c.row(selectAPITokens+w.where(), w.args...), &token); err != nil {
			return ifAbsent(err, admin.NotFound, "you have no token with that id; see `halofyctl tokens list`")
		}
		if err := c.row(`UPDATE api_tokens SET revoked = coalesce(revoked, $1) WHERE uid = $2 RETURNING revoked`,
			c.now, id).Scan(instant{&token.Revoked}); err != nil {
			return err
		}
		return c.audit(by, "apitoken.revoke", id, "")
	})
	return token, err
}

// Bearer returns whom an API token stands for. It works only while its maker holds its rights.
func (s *Store) Bearer(ctx context.Context, secret string) (Caller, error) {
	c := s.reading(ctx)
	var t admin.APIToken
	if _, err := scanAPIToken(c.row(selectAPITokens+` WHERE t.digest = $1 AND t.revoked IS NULL AND t.expires > $2`,
		digest(secret), c.now), &t); err != nil {
		return Caller{}, ifAbsent(err, admin.Unauthorized,
			"the token is unknown, expired or revoked; make another with `halofyctl tokens new`")
	}
	caller := Caller{Name: Actor(t.ID), Rights: admin.Rights{t.Right}, behind: t.Maker, token: true}
	if t.Maker != "" {
		_, maker, err := c.activePerson(t.Maker)
		if err != nil {
			return Caller{}, err
		}
		if !maker.Rights.Cover(t.Right) {
			return Caller{}, admin.Refuse(admin.Unauthorized,
				"the token's maker no longer holds its role (%s); have someone who does make another", t.Right)
		}
		caller.Name = Actor(t.Maker + " (" + t.ID + ")")
	}
	if timeOf(c.now).Sub(t.Used) < time.Hour {
		return caller, nil
	}
	return caller, s.writing(ctx, func(c conn) error {
		return c.exec(`UPDATE api_tokens SET used = $1 WHERE uid = $2`, c.now, t.ID)
	})
}

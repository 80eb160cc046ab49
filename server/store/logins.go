package store

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// LoginLifetime is how long a person stays signed in. A change of their groups at
// the provider is learnt no later than this.
const LoginLifetime = 12 * time.Hour

// Client is where a person is signed in. The secret of one does not work in the other.
type Client string

// The clients.
const (
	Browser  Client = "browser"
	Terminal Client = "halofyctl"
)

// LogIn signs in the browser of someone who has given the password with this hash, and returns its secret.
func (s *Store) LogIn(ctx context.Context, email, hash string) (secret string, err error) {
	secret = NewSecret("session")
	return secret, s.announcing(ctx, func(c conn) error { // one at a time with a change of password
		id, person, err := c.activePerson(email)
		if err == nil {
			err = c.stillHas(id, hash)
		}
		if err != nil {
			return err
		}
		return c.logIn(id, person.Email, Browser, digest(secret), "by password")
	})
}

// LogInTerminal lets the holder of the secret behind an admin.Challenge act as the caller.
func (s *Store) LogInTerminal(ctx context.Context, challenge string) error {
	sum, err := base64.RawURLEncoding.DecodeString(challenge)
	if err != nil || len(sum) != sha256.Size {
		return admin.Refuse(protocol.InvalidRequest, "this link is not complete; run `halofyctl login` again")
	}
	return s.writing(ctx, func(c conn) error {
		return c.logIn(c.caller().person, c.caller().Email, Terminal, sum, "from a browser")
	})
}

func (c conn) logIn(person int64, email string, client Client, sum []byte, how string) error {
	added, err := c.affect(`INSERT INTO logins VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		sum, person, client, c.now+int64(LoginLifetime))
	if err != nil {
		return err
	}
	if added == 0 {
		return admin.Refuse(protocol.InvalidGrant, "this link was used already; run `halofyctl login` again")
	}
	return c.audit(Actor(email), "login."+string(client), email, how)
}

// LoggedIn returns who is signed in under a secret. Nothing is cached, so a change
// of role holds from the next request on.
func (s *Store) LoggedIn(ctx context.Context, client Client, secret string) (Caller, error) {
	c := s.reading(ctx)
	var person admin.Person
	id, err := scanPerson(c.row(selectPeople+`WHERE offboarded IS NULL AND id =
		(SELECT person FROM logins WHERE digest = $1 AND client = $2 AND expires > $3)`,
		digest(secret), client, c.now), &person)
	return Caller{
		Name: Actor(person.Email), Email: person.Email, Rights: person.Rights, Using: admin.Self,
		person: id, behind: person.Email, login: digest(secret),
	}, ifAbsent(err, admin.Unauthorized, "you are not signed in, or no longer; run `halofyctl login`")
}

// LogOut ends the caller's own sign-in.
func (s *Store) LogOut(ctx context.Context) error {
	return s.writing(ctx, func(c conn) error {
		caller := c.caller()
		if caller.login == nil {
			return admin.Refuse(protocol.InvalidRequest, "a token cannot sign out; use `halofyctl tokens revoke`")
		}
		if err := c.exec(`DELETE FROM logins WHERE digest = $1`, caller.login); err != nil {
			return err
		}
		return c.audit(caller.Name, "logout", caller.Email, "")
	})
}

func (c conn) endLogins(person int64) (int64, error) {
	return c.affect(`DELETE FROM logins WHERE person = $1 AND expires > $2`, person, c.now)
}

func (c conn) endTokens(person int64) (int64, error) {
	return c.affect(`UPDATE api_tokens SET revoked = $2 WHERE person = $1 AND revoked IS NULL AND expires > $2`,
		person, c.now)
}

// Me describes the caller.
func (s *Store) Me(ctx context.Context) (admin.Me, error) {
	c := s.reading(ctx)
	caller := c.caller()
	me := admin.Me{Name: string(caller.Name), Email: caller.Email, Rights: append(admin.Rights{}, caller.Rights...)}
	if caller.Email == "" {
		return me, nil
	}
	person, err := c.personAt(caller.person)
	me.Teams = person.Teams
	return me, err
}

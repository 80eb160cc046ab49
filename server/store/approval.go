package store

import (
	"context"
	"crypto/rand"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// codeLetters has no vowels, so that a code spells no word (RFC 8628, section 6.1).
const codeLetters = "BCDFGHJKLMNPQRSTVWXZ"

func newUserCode() string {
	var letters string
	for len(letters) < 8 {
		letters += onlyCodeLetters(rand.Text())
	}
	return userCode(letters[:8])
}

func onlyCodeLetters(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(codeLetters, r) {
			return r
		}
		return -1
	}, s)
}

// userCode returns the one spelling of a code, however it was typed.
func userCode(typed string) string {
	letters := onlyCodeLetters(strings.ToUpper(typed))
	return letters[:len(letters)/2] + "-" + letters[len(letters)/2:]
}

// Request is a sign-in that waits for a person's decision.
type Request struct {
	Code string
	protocol.SignIn
	row int64
}

// Request returns the sign-in that waits under a code.
func (s *Store) Request(ctx context.Context, typed string) (Request, error) {
	c, r := s.reading(ctx), Request{Code: userCode(typed)}
	err := c.row(`SELECT id, sign_in FROM authorizations WHERE user_code = $1 AND state = 'pending' AND expires > $2`,
		digest(r.Code), c.now).Scan(&r.row, document{&r.SignIn})
	return r, ifNotWaiting(err)
}

// Approve records that a person, who has proved who they are, agrees to a request. hash is of the password
// that they gave, if any. It returns the categories that were both proposed and chosen.
func (s *Store) Approve(ctx context.Context, r Request, email, hash string, chosen []event.Category,
) ([]event.Category, error) {
	r.Consent.Categories = within(r.Consent.Categories, chosen)
	return r.Consent.Categories, s.announcing(ctx, func(c conn) error { // one at a time with offboarding
		person, _, err := c.activePerson(email)
		if err == nil && hash != "" {
			err = c.stillHas(person, hash)
		}
		if err != nil {
			return err
		}
		if _, err := c.workingTeam(person, r.Team); err != nil {
			return err
		}
		return c.decide(r, "approved", &person)
	})
}

// Deny records that a request was refused.
func (s *Store) Deny(ctx context.Context, r Request) error {
	return s.writing(ctx, func(c conn) error { return c.decide(r, "denied", nil) })
}

func (c conn) decide(r Request, state string, person *int64) error {
	return ifNotWaiting(c.row(`UPDATE authorizations SET state = $1, person = $2, sign_in = $3
		WHERE id = $4 AND state = 'pending' AND expires > $5 RETURNING id`,
		state, person, document{r.SignIn}, r.row, c.now).Scan(&r.row))
}

func ifNotWaiting(err error) error {
	return ifAbsent(err, protocol.InvalidGrant,
		"that code is wrong, used or expired; check it, or run `halofy-agent login` again")
}

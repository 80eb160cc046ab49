package store

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// mayReachAll refuses someone who is also in a team beyond the caller's reach.
func (c conn) mayReachAll(person admin.Person) error {
	caller := c.caller()
	if slices.ContainsFunc(person.Teams, func(team string) bool { return !caller.Reaches(team) }) {
		return admin.Refuse(admin.Forbidden,
			"%s is in a team that your role (%s) does not cover; ask an owner", person.Email, caller.Rights)
	}
	return nil
}

// mayChange is mayReachAll, and refuses too someone who holds more than the caller does.
func (c conn) mayChange(person admin.Person) error {
	if err := c.mayReachAll(person); err != nil {
		return err
	}
	caller := c.caller()
	if !caller.Rights.Cover(person.Rights...) {
		return admin.Refuse(admin.Forbidden, "%s is %s, which is more than you hold (%s); ask someone who holds it",
			person.Email, person.Rights, caller.Rights)
	}
	return nil
}

// mayBecome refuses an invitation or a claim from someone who would gain by using
// it themselves. Whoever is signed in as a person has their rights, and reads
// their conversations without a trace.
func (c conn) mayBecome(maker admin.Rights, id int64, person admin.Person) error {
	c.ctx = As(c.ctx, Caller{Rights: maker, Using: admin.Manage})
	if err := c.mayChange(person); err != nil {
		return err
	}
	if maker.Allow(admin.Content, "") {
		return nil
	}
	var w conditions
	var hidden bool
	w.add(`person = ?`, id)
	w.add(`team NOT IN (SELECT id FROM teams WHERE ` + w.underAny(`path`, maker.Teams(admin.Content)) + `)`)
	err := c.row(`SELECT EXISTS (SELECT 1 FROM events`+w.where()+`)`, w.args...).Scan(&hidden)
	if hidden {
		return admin.Refuse(admin.Forbidden, "signing in as %s opens their conversations, so a link or a claim for them "+
			"must come from someone who may read content; ask such a person, or use admin.token", person.Email)
	}
	return err
}

// mayStillBecome is mayBecome when the invitation or the claim is spent.
func (c conn) mayStillBecome(maker admin.Rights, id int64) error {
	person, err := c.personAt(id)
	if err != nil {
		return err
	}
	err = cmp.Or(inService(person), c.mayBecome(maker, id, person))
	if _, refused := errors.AsType[*protocol.Problem](err); refused {
		return admin.Refuse(protocol.InvalidGrant,
			"whoever made this may no longer sign anyone in as %s; ask an owner for another", person.Email)
	}
	return err
}

// mayPromote refuses a right that would also go to whoever invited the person, if
// they used the link themselves. What the person held before is no gain.
func (c conn) mayPromote(id int64, right admin.Right, held admin.Rights) error {
	var email string
	var inviter admin.Rights
	err := c.row(`SELECT email, inviter FROM people WHERE id = $1 AND password <> '' AND inviter IS NOT NULL`,
		id).Scan(&email, document{&inviter})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil || slices.Concat(inviter, held).Cover(right):
		return err
	}
	return admin.Refuse(admin.Forbidden, "the password of %[1]s was set by a link from someone who holds less (%[2]s), "+
		"and who could have used it; have them set another with `halofyctl people invite %[1]s` first", email, inviter)
}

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
	// A device that is signed in may share at any moment.
	err := c.row(`SELECT EXISTS (SELECT 1 FROM events`+w.where()+`) OR EXISTS (SELECT 1 FROM memories`+w.where()+`)
		OR EXISTS (SELECT 1 FROM account_keys`+w.where()+` AND revoked IS NULL)`, w.args...).Scan(&hidden)
	if hidden {
		return needsReader(person)
	}
	return err
}

func needsReader(person admin.Person) error {
	return admin.Refuse(admin.Forbidden, "signing in as %s opens their conversations, so a link or a claim for them "+
		"must come from someone who may read content; ask such a person, or use admin.token", person.Email)
}

// readsAll reports whether some rights read whatever a person may come to share.
func readsAll(rights admin.Rights, person admin.Person) bool {
	return !slices.ContainsFunc(person.Teams, func(team string) bool { return !rights.Allow(admin.Content, team) })
}

// mayClaim is mayBecome for a claim. That needs no password, so the person would never learn that
// someone else holds a way in as well: a key from another claim, or a password that they did not set.
func (c conn) mayClaim(maker admin.Rights, id int64, person admin.Person) error {
	if err := c.mayBecome(maker, id, person); err != nil {
		return err
	}
	if !readsAll(maker, person) {
		return needsReader(person)
	}
	inviter, invited, err := c.inviterOf(id)
	if invited && !readsAll(inviter, person) {
		return admin.Refuse(admin.Forbidden, "the password of %[1]s was set by a link from someone who may not read "+
			"content (%[2]s), and who could have used it; have them run `halofy-agent login` with no claim, "+
			"or set another with `halofyctl people invite %[1]s` first", person.Email, inviter)
	}
	return err
}

// inviterOf returns the rights of whoever made the link that set a person's password, if they have one.
func (c conn) inviterOf(id int64) (inviter admin.Rights, invited bool, err error) {
	err = c.row(`SELECT inviter FROM people WHERE id = $1 AND password <> '' AND inviter IS NOT NULL`,
		id).Scan(document{&inviter})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	return inviter, err == nil, err
}

// outgrowPassword signs out the devices that a password approved, as it is replaced, if whoever
// invited the person could have approved one of their own and may not read the person's memories.
func (c conn) outgrowPassword(id int64, person admin.Person) error {
	inviter, invited, err := c.inviterOf(id)
	if !invited || readsAll(inviter, person) {
		return err
	}
	revoked, err := c.revokeKeys("person", id)
	if revoked == 0 {
		return err
	}
	return c.audit(Actor(person.Email), "key.revoke", person.Email, "with the password that approved them")
}

// stillAllowed asks again about an invitation or a claim, when it is spent.
func stillAllowed(person admin.Person, verdict error) error {
	err := cmp.Or(inService(person), verdict)
	if _, refused := errors.AsType[*protocol.Problem](err); refused {
		return admin.Refuse(protocol.InvalidGrant,
			"whoever made this may no longer sign anyone in as %s; ask an owner for another", person.Email)
	}
	return err
}

// mayPromote refuses a right that would also go to whoever invited the person, if
// they used the link themselves. What the person held before is no gain.
func (c conn) mayPromote(id int64, email string, right admin.Right, held admin.Rights) error {
	inviter, invited, err := c.inviterOf(id)
	if !invited || slices.Concat(inviter, held).Cover(right) {
		return err
	}
	return admin.Refuse(admin.Forbidden, "the password of %[1]s was set by a link from someone who holds less (%[2]s), "+
		"and who could have used it; have them set another with `halofyctl people invite %[1]s` first", email, inviter)
}

package store

import (
	"context"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// TakeoutLifetime is how long an approved export may take.
const TakeoutLifetime = time.Hour

// Takeout is a request for an export, as its approval page shows it.
type Takeout struct {
	Code, Hostname, Account string

	key   int64
	email string
}

// NewTakeout starts an export that waits for its person, in place of any other of this key. Link is only the
// link's secret. The ticket is another, so an approval serves none but the program that asked.
func (s *Store) NewTakeout(ctx context.Context, a Account) (t protocol.Takeout, err error) {
	err = s.writing(ctx, func(c conn) error {
		expires := c.now + int64(CodeLifetime)
		t = protocol.Takeout{
			Ticket: NewSecret("ticket"), Link: NewSecret("export"), Code: newUserCode(), Expires: timeOf(expires),
		}
		return c.exec(`INSERT INTO takeouts VALUES ($1, $2, $3, $4, 'pending', $5) ON CONFLICT (account_key)
			DO UPDATE SET ticket = $2, link = $3, code = $4, state = 'pending', expires = $5`,
			a.row, digest(t.Ticket), digest(t.Link), t.Code, expires)
	})
	return t, err
}

// PendingTakeout finds a request by the secret in its link.
func (s *Store) PendingTakeout(ctx context.Context, secret string) (Takeout, error) {
	return s.reading(ctx).pendingTakeout(secret)
}

func (c conn) pendingTakeout(secret string) (t Takeout, err error) {
	var facts protocol.Device
	err = c.row(`SELECT o.code, h.facts, k.account, k.id, p.email`+fromKeys+`JOIN takeouts o ON o.account_key = k.id
		JOIN health h ON h.device = d.id WHERE o.link = $1 AND o.state = 'pending' AND o.expires > $2
		AND k.revoked IS NULL`, digest(secret), c.now).Scan(&t.Code, document{&facts}, &t.Account, &t.key, &t.email)
	t.Hostname = facts.Hostname
	return t, ifAbsent(err, admin.NotFound,
		"this export has been decided or has expired; run `halofy-agent activity export` again")
}

// ApproveTakeout lets an export go ahead. email is of someone who has just proved who they are.
func (s *Store) ApproveTakeout(ctx context.Context, secret, email string) error {
	return s.writing(ctx, func(c conn) error {
		t, err := c.pendingTakeout(secret)
		if err != nil {
			return err
		}
		if Fold(email) != t.email {
			return admin.Refuse(admin.Forbidden, "only the person whose data it is can approve this; sign in as them")
		}
		if err := c.exec(`UPDATE takeouts SET state = 'approved', expires = $1 WHERE link = $2`,
			c.now+int64(TakeoutLifetime), digest(secret)); err != nil {
			return err
		}
		return c.audit(Actor(t.email), "takeout.approve", t.email, "")
	})
}

// DenyTakeout ends a request. Its link is enough for that.
func (s *Store) DenyTakeout(ctx context.Context, secret string) error {
	return s.writing(ctx, func(c conn) error {
		return c.exec(`UPDATE takeouts SET state = 'denied' WHERE link = $1 AND state = 'pending'`, digest(secret))
	})
}

// approvedTakeout is false while a request is pending, and fails once it cannot be approved any more.
func (c conn) approvedTakeout(a Account, ticket string) (bool, error) {
	var state string
	err := c.row(`SELECT state FROM takeouts WHERE account_key = $1 AND ticket = $2 AND expires > $3`,
		a.row, digest(ticket), c.now).Scan(&state)
	if state == "denied" {
		return false, admin.Refuse(protocol.AccessDenied, "the export was refused in the browser")
	}
	return state == "approved", ifAbsent(err, protocol.InvalidGrant,
		"the export has expired, or a newer one has replaced it; run `halofy-agent activity export` again")
}

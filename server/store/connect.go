package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/server/admin"
)

const (
	// CodeLifetime is how long a person has to approve a sign-in.
	CodeLifetime = 10 * time.Minute
	// PollInterval is how often a device may ask whether they have.
	PollInterval = time.Second
)

// Anyone may start a sign-in, so the number on record is bounded: for each
// enrolled device or else each address, and in all. Enrolled devices are exempt
// from the second bound, so that strangers cannot shut them out.
const (
	MaxSignInsPerSource = 1000
	MaxSignIns          = 20000
)

// Authorize starts Connect for the key that signed. The caller adds the URIs.
func (s *Store) Authorize(ctx context.Context, proof httpsig.Proof, in protocol.SignIn, address string,
) (protocol.Authorization, error) {
	a := protocol.Authorization{
		DeviceCode: NewSecret("code"), UserCode: newUserCode(),
		ExpiresIn: int(CodeLifetime.Seconds()), Interval: int(PollInterval.Seconds()),
	}
	if err := s.checkSignIn(proof.Key, &in); err != nil {
		return a, err
	}
	return a, s.writing(ctx, func(c conn) error {
		if err := c.spend(proof); err != nil {
			return err
		}
		source, err := c.admitSignIn(in.DeviceKey, address)
		if err != nil {
			return err
		}
		return c.exec(`INSERT INTO authorizations (device_code, user_code, public, sign_in, source, state, polled, expires)
			VALUES ($1, $2, $3, $4, $5, 'pending', 0, $6)`,
			digest(a.DeviceCode), digest(a.UserCode), proof.Key, document{in}, source, c.now+int64(CodeLifetime))
	})
}

// admitSignIn returns whom a new sign-in counts against, if there is room for it.
func (c conn) admitSignIn(deviceKey protocol.Key, address string) (source string, err error) {
	var own, all int
	device, err := c.device(deviceKey)
	if source = device.ID; errors.Is(err, sql.ErrNoRows) {
		source, err = address, c.row(`SELECT count(*) FROM authorizations`).Scan(&all)
	}
	if err == nil {
		err = c.row(`SELECT count(*) FROM authorizations WHERE source = $1`, source).Scan(&own)
	}
	if own >= MaxSignInsPerSource || all >= MaxSignIns {
		return "", admin.Refuse(admin.RateLimited, "too many sign-ins are under way; try again in a few minutes")
	}
	return source, err
}

// Poll answers the waiting key as RFC 8628 has it. The key is bound only when it
// comes for an approval, so a sign-in that the device gave up leaves no live key.
func (s *Store) Poll(ctx context.Context, proof httpsig.Proof, code string) (b protocol.Binding, err error) {
	var id, expires int64
	var state string
	c := s.reading(ctx)
	err = c.row(`SELECT id, state, expires FROM authorizations WHERE device_code = $1 AND public = $2`,
		digest(code), proof.Key).Scan(&id, &state, &expires)
	switch {
	case err != nil:
		return b, ifAbsent(err, protocol.InvalidGrant, "the code is unknown; run `halofy-agent login` again")
	case state == "denied":
		return b, admin.Refuse(protocol.AccessDenied, "the sign-in was refused in the browser")
	case state == "pending" && expires <= c.now:
		return b, admin.Refuse(protocol.ExpiredToken, "the code expired unapproved; run `halofy-agent login` again")
	case state == "pending":
		return b, s.pace(ctx, proof, id)
	}
	err = s.announcing(ctx, func(c conn) (err error) {
		if err := c.spend(proof); err != nil {
			return err
		}
		var person int64
		var in protocol.SignIn
		err = c.row(`UPDATE authorizations SET state = 'bound' WHERE id = $1 AND state = 'approved'
			RETURNING person, sign_in`, id).Scan(&person, document{&in})
		if err == nil {
			err = c.bind(proof.Key, person, &in, "connect")
		}
		if err == nil || errors.Is(err, sql.ErrNoRows) {
			b, err = s.binding(c, proof.Key)
		}
		return err
	})
	return b, err
}

// pace tells a waiting key to go on waiting. A poll that comes too soon stores
// nothing, which bounds the nonces that a stranger can leave.
func (s *Store) pace(ctx context.Context, proof httpsig.Proof, id int64) error {
	if err := s.writing(ctx, func(c conn) error {
		if err := c.spend(proof); err != nil {
			return err
		}
		// Half the interval forgives a poll that follows a delayed one.
		err := c.row(`UPDATE authorizations SET polled = $1 WHERE id = $2 AND polled <= $3 RETURNING id`,
			c.now, id, c.now-int64(PollInterval/2)).Scan(&id)
		return ifAbsent(err, protocol.SlowDown, "the device asks too often; wait longer between polls")
	}); err != nil {
		return err
	}
	return admin.Refuse(protocol.AuthorizationPending, "the sign-in waits for approval in the browser")
}

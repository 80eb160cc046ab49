package store

import (
	"context"
	"database/sql"
	"errors"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/server/admin"
)

// Device is an enrolled device that has not been revoked.
type Device struct {
	ID  string
	row int64
	key protocol.Key

	// These are as they were when it was looked up, which spares a heartbeat reading them.
	changes, revision int64
	standing          []byte // its digest
	stood             int64  // when that was last written
}

// Device returns the device that holds a key.
func (s *Store) Device(ctx context.Context, key protocol.Key) (Device, error) {
	device, err := s.reading(ctx).device(key)
	return device, ifAbsent(err, protocol.UnknownKey,
		"this is not the key of an enrolled device; enroll with a token, or run `halofy-agent login`")
}

// Enroll enrolls the device that signed. One that is enrolled already stays as
// it is, whatever has become of the token.
func (s *Store) Enroll(ctx context.Context, proof httpsig.Proof, request protocol.Enroll) (protocol.Enrollment, error) {
	var device Device
	err := s.writing(ctx, func(c conn) (err error) {
		if err := c.spend(proof); err != nil {
			return err
		}
		if device, err = c.device(proof.Key); !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		token, tokenID, err := c.useToken(request.Token)
		if err != nil {
			return err
		}
		if device, err = c.addDevice(proof.Key, request.Device, &token); err != nil {
			return err
		}
		return c.audit(Actor(tokenID), "device.enroll", device.ID, request.Device.Hostname)
	})
	if err != nil {
		return protocol.Enrollment{}, err
	}
	return s.enrollment(s.reading(ctx), device.ID)
}

func (s *Store) enrollment(c conn, device string) (protocol.Enrollment, error) {
	key, err := s.policyKey(c)
	if err != nil {
		return protocol.Enrollment{}, err
	}
	return protocol.Enrollment{Device: device, PolicyKey: protocol.KeyOf(key)}, nil
}

// device returns sql.ErrNoRows for a key that has never enrolled.
func (c conn) device(key protocol.Key) (d Device, err error) {
	var revoked bool
	d.key = key
	err = c.row(`SELECT d.id, d.uid, d.revoked IS NOT NULL, (SELECT changes FROM server), (`+selectRevision+`),
		s.digest, s.seen FROM devices d JOIN standings s ON s.device = d.id WHERE d.public = $1`, key).
		Scan(&d.row, &d.ID, &revoked, &d.changes, &d.revision, &d.standing, &d.stood)
	if revoked {
		return d, admin.Refuse(protocol.RevokedKey, "this device was revoked; ask an administrator. "+
			"No token undoes that: it enrolls anew once Halofy's state is purged from it")
	}
	return d, err
}

func (c conn) addDevice(key protocol.Key, facts protocol.Device, token *int64) (d Device, err error) {
	if err := checkFacts(facts); err != nil {
		return d, err
	}
	if err := c.keepApart("account_keys", key); err != nil {
		return d, err
	}
	// Two first requests may race, and must get the same device.
	if err := c.row(`INSERT INTO devices (uid, public, token, enrolled, changed) VALUES ($1, $2, $3, $4, 0)
		ON CONFLICT (public) DO UPDATE SET changed = devices.changed RETURNING id, uid`,
		newID("dev"), key, token, c.now).Scan(&d.row, &d.ID); err != nil {
		return d, err
	}
	if err := c.startStanding(d, facts); err != nil {
		return d, err
	}
	return d, c.exec(`INSERT INTO health VALUES ($1, NULL, $2, '{}') ON CONFLICT DO NOTHING`, d.row, document{facts})
}

// keepApart refuses a key that is in the table for the other kind of key.
func (c conn) keepApart(table string, key protocol.Key) error {
	var taken bool
	err := c.row(`SELECT EXISTS (SELECT 1 FROM `+table+` WHERE public = $1)`, key).Scan(&taken)
	if taken {
		return admin.Refuse(protocol.InvalidRequest, "one key cannot be both a device's and an account's; make a new key")
	}
	return err
}

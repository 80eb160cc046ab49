package store

import (
	"context"
	"database/sql"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/server/admin"
)

// NewClaim makes a secret that signs one account in as a person.
func (s *Store) NewClaim(ctx context.Context, by Actor, request admin.NewClaim) (claim admin.Claim, err error) {
	err = s.writing(ctx, func(c conn) error {
		id, person, err := c.activePerson(request.Email)
		if err == nil {
			err = c.mayClaim(c.caller().Rights, id, person)
		}
		if err != nil {
			return err
		}
		expires, err := c.expiry(request.Lifetime)
		if err != nil {
			return err
		}
		claim = admin.Claim{Claim: NewSecret("claim"), Email: person.Email, Expires: timeOf(expires)}
		if err := c.exec(`INSERT INTO claims VALUES ($1, $2, $3, NULL, $4)`,
			digest(claim.Claim), id, expires, document{c.caller().Rights}); err != nil {
			return err
		}
		return c.audit(by, "claim.new", person.Email, "")
	})
	return claim, err
}

// Redeem spends a claim on the key that signed. That key may repeat it, and gets
// the same answer. A sign-in that is refused leaves the claim unspent.
func (s *Store) Redeem(ctx context.Context, proof httpsig.Proof, r protocol.Redeem) (b protocol.Binding, err error) {
	if err := s.checkSignIn(proof.Key, &r.SignIn); err != nil {
		return b, err
	}
	err = s.announcing(ctx, func(c conn) (err error) {
		if err := c.spend(proof); err != nil {
			return err
		}
		var person int64
		var spentBy sql.NullString
		var maker admin.Rights
		if err := c.row(`SELECT person, spent_by, maker FROM claims
			WHERE digest = $1 AND (spent_by = $2 OR spent_by IS NULL AND expires > $3)`,
			digest(r.Claim), proof.Key, c.now).Scan(&person, &spentBy, document{&maker}); err != nil {
			return ifAbsent(err, protocol.InvalidGrant,
				"the claim is unknown, used or expired; ask an administrator for another")
		}
		if !spentBy.Valid {
			claimed, err := c.personAt(person)
			if err == nil {
				err = stillAllowed(claimed, c.mayClaim(maker, person, claimed))
			}
			if err != nil {
				return err
			}
			if err := c.exec(`UPDATE claims SET spent_by = $1 WHERE digest = $2`, proof.Key, digest(r.Claim)); err != nil {
				return err
			}
			if err := c.bind(proof.Key, person, &r.SignIn, "claim"); err != nil {
				return err
			}
		}
		b, err = s.binding(c, proof.Key)
		return err
	})
	return b, err
}

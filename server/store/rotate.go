package store

import (
	"context"
	"crypto/ed25519"
	"fmt"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
	"halofy-agent/server/vault"
)

const policyKeyLabel = "policy key"

// policyKey is read at each use, since another server may have rotated it.
func (s *Store) policyKey(c conn) (ed25519.PrivateKey, error) {
	var wrapped []byte
	if err := c.row(`SELECT policy_key FROM server`).Scan(&wrapped); err != nil {
		return nil, err
	}
	seed, err := s.master.Unwrap(wrapped, policyKeyLabel)
	if err != nil {
		return nil, fmt.Errorf("opening the key that signs policy: %w", err)
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// RotateKey replaces the key that signs policy, and signs what is in force with
// the new one. The old key's last act is to name its successor; it is not kept.
func (s *Store) RotateKey(ctx context.Context, by Actor) (admin.Policy, error) {
	return s.revising(ctx, by, "policy.rotate-key", func(c conn, last revision) (draft, error) {
		old, err := s.policyKey(c)
		if err != nil {
			return draft{}, err
		}
		seed := vault.NewKey()
		step := protocol.Succeed(old, protocol.KeyOf(ed25519.NewKeyFromSeed(seed)))
		if err := c.exec(`INSERT INTO successions (public, signature) VALUES ($1, $2)`,
			step.Key, step.Signature); err != nil {
			return draft{}, err
		}
		return draft{number: last.number() + 1, change: rollout.Keep("signed with the new key %s", step.Key)},
			c.exec(`UPDATE server SET policy_key = $1`, s.master.Wrap(seed, policyKeyLabel))
	})
}

// successions returns every change of the key that signs policy, oldest first.
func (c conn) successions() (chain []protocol.Succession, err error) {
	err = c.each(func(row scanner) error {
		var step protocol.Succession
		err := row.Scan(&step.Key, &step.Signature)
		chain = append(chain, step)
		return err
	}, `SELECT public, signature FROM successions ORDER BY id`)
	return chain, err
}

package store

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/server/admin"
)

// Spend records a signature, and refuses one that any server of this database has
// seen. It is for known keys. Steps that are open to unknown keys spend the proof
// inside their own transaction, so that a refusal leaves nothing behind.
func (s *Store) Spend(ctx context.Context, proof httpsig.Proof) error {
	return s.writing(ctx, func(c conn) error { return c.spend(proof) })
}

func (c conn) spend(proof httpsig.Proof) error {
	added, err := c.affect(`INSERT INTO nonces VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		proof.Expires.UnixNano(), digest(string(proof.Key) + proof.Nonce)[:16])
	if err == nil && added == 0 {
		return admin.Refuse(protocol.Replayed, "this request was seen before; sign it anew")
	}
	return err
}

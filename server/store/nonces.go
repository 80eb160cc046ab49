package store

import (
	"bytes"
	"context"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/server/admin"
	"halofy-agent/server/store/dialect"
)

// nonce is a signature as it is remembered.
type nonce struct {
	expires int64
	digest  []byte
	fresh   bool // it had not been seen
}

func nonceOf(proof httpsig.Proof) *nonce {
	return &nonce{expires: proof.Expires.UnixNano(), digest: digest(string(proof.Key) + proof.Nonce)[:16]}
}

// Spend records a signature, and refuses one that any server of this database has
// seen. It is for known keys. Steps that are open to unknown keys spend the proof
// inside their own transaction, so that a refusal leaves nothing behind.
func (s *Store) Spend(ctx context.Context, proof httpsig.Proof) error {
	n := nonceOf(proof)
	err := s.nonces.join(ctx, s, n)
	if err == nil && !n.fresh {
		return replayed()
	}
	return err
}

func (c conn) spend(proof httpsig.Proof) error {
	n := nonceOf(proof)
	added, err := c.affect(`INSERT INTO nonces VALUES ($1, $2) ON CONFLICT DO NOTHING`, n.expires, n.digest)
	if err == nil && added == 0 {
		return replayed()
	}
	return err
}

func replayed() error {
	return admin.Refuse(protocol.Replayed, "this request was seen before; sign it anew")
}

func nonceFits(taken []*nonce, next *nonce) bool {
	return len(taken) < 2*dialect.InsertRows &&
		!slices.ContainsFunc(taken, func(n *nonce) bool { return bytes.Equal(n.digest, next.digest) })
}

func (s *Store) spendAll(c conn, all []*nonce) error {
	// Two servers may be sent the same requests. Taking them in one order prevents deadlock.
	slices.SortFunc(all, func(a, b *nonce) int { return bytes.Compare(a.digest, b.digest) })
	rows, byDigest := make([][]any, len(all)), make(map[string]*nonce, len(all))
	for i, n := range all {
		rows[i], byDigest[string(n.digest)], n.fresh = []any{n.expires, n.digest}, n, false
	}
	return s.insert(c, `nonces`, rows, `ON CONFLICT DO NOTHING RETURNING digest`, func(row scanner) error {
		var added []byte
		if err := row.Scan(&added); err != nil {
			return err
		}
		byDigest[string(added)].fresh = true
		return nil
	})
}

// forgetNonces deletes those that could only be stale, a few seconds' worth at a time, since a fleet signs so many.
func (s *Store) forgetNonces(ctx context.Context) (err error) {
	for deleted := int64(1); deleted > 0 && err == nil; {
		err = s.writing(ctx, func(c conn) (err error) {
			deleted, err = c.affect(`DELETE FROM nonces
				WHERE expires < $1 AND expires < (SELECT min(expires) FROM nonces) + $2`,
				c.now-int64(clockMargin), int64(3*time.Second))
			return err
		})
	}
	return err
}

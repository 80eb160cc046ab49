package store

import (
	"context"
	"crypto/ed25519"
	"strconv"

	"halofy-agent/server/admin"
)

const selectRevision = `SELECT coalesce(max(revision), 0) FROM policies`

// Publish stores source as the next revision, with the bundle that build signs.
func (s *Store) Publish(ctx context.Context, by Actor, source map[string][]byte,
	build func(revision int64, key ed25519.PrivateKey) ([]byte, error),
) (revision int64, err error) {
	err = s.announcing(ctx, func(c conn) error {
		if err := c.row(selectRevision).Scan(&revision); err != nil {
			return err
		}
		revision++
		bundle, err := build(revision, s.policyKey)
		if err != nil {
			return err
		}
		if err := c.exec(`INSERT INTO policies VALUES ($1, $2, $3, $4)`,
			revision, c.now, document{source}, bundle); err != nil {
			return err
		}
		return c.audit(by, "policy.publish", strconv.FormatInt(revision, 10), "")
	})
	return revision, err
}

// Revision returns the newest revision of the policy, or 0 if none was published.
func (s *Store) Revision(ctx context.Context) (revision int64, err error) {
	err = s.reading(ctx).row(selectRevision).Scan(&revision)
	return revision, err
}

// Bundle returns the newest signed bundle.
func (s *Store) Bundle(ctx context.Context) (bundle []byte, err error) {
	err = s.reading(ctx).row(`SELECT bundle FROM policies ORDER BY revision DESC LIMIT 1`).Scan(&bundle)
	return bundle, ifAbsent(err, admin.NotFound, "no policy has been published, so the default policy applies")
}

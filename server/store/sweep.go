package store

import (
	"context"
	"time"
)

const (
	// DisclosureVersion numbers what the consent screen says.
	DisclosureVersion = 1
	// RetentionDays is how long content is kept. The consent screen promises it.
	RetentionDays = 90

	// clockMargin keeps rows past their expiry, for a server whose clock is behind.
	clockMargin = 5 * time.Minute
	// sweepRows is how much content one transaction deletes, so that uploads go on meanwhile.
	sweepRows = 500
)

// Sweep deletes what has expired, and returns how many events lost their content.
func (s *Store) Sweep(ctx context.Context) (total int64, err error) {
	for _, table := range []string{"nonces", "attempts", "authorizations", "claims", "invitations", "reservations"} {
		if err := s.writing(ctx, func(c conn) error {
			return c.exec(`DELETE FROM `+table+` WHERE expires < $1`, c.now-int64(clockMargin))
		}); err != nil {
			return 0, err
		}
	}
	if err := s.ForgetReasons(ctx); err != nil {
		return 0, err
	}
	for deleted := int64(sweepRows); deleted == sweepRows; total += deleted {
		if err := s.writing(ctx, func(c conn) (err error) {
			deleted, err = c.affect(`DELETE FROM contents WHERE event IN
				(SELECT event FROM contents WHERE born < $1 LIMIT $2)`,
				c.now-int64(RetentionDays*24*time.Hour), sweepRows)
			return err
		}); err != nil {
			return total, err
		}
	}
	if total > 0 && s.scrub != "" {
		_, err = s.writers.ExecContext(ctx, s.scrub)
	}
	return total, err
}

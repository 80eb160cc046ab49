package store

import (
	"context"
	"time"

	"halofy-agent/server/admin"
)

// GuessWindow is how long wrong guesses count, from the first of them.
const GuessWindow = 15 * time.Minute

// Limit bounds the wrong guesses that are counted under one name.
type Limit struct {
	Name     string
	Failures int
}

// Guess runs check, unless one of the limits is reached. Only wrong guesses
// count, so people who share an address do not use up each other's allowance.
// The guess is charged first and refunded after, so that guesses made in
// parallel cannot slip under a limit.
func (s *Store) Guess(ctx context.Context, limits []Limit, check func() error) error {
	if err := s.writing(ctx, func(c conn) error { return c.charge(limits) }); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	return s.writing(ctx, func(c conn) error {
		for _, limit := range limits {
			if err := c.exec(`UPDATE attempts SET failures = failures - 1 WHERE digest = $1 AND failures > 0`,
				digest(limit.Name)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c conn) charge(limits []Limit) error {
	for _, limit := range limits {
		var failures int
		if err := c.row(`INSERT INTO attempts AS a VALUES ($1, 1, $2) ON CONFLICT (digest) DO UPDATE SET
			failures = CASE WHEN a.expires > $3 THEN a.failures + 1 ELSE 1 END,
			expires = CASE WHEN a.expires > $3 AND a.failures > 0 THEN a.expires ELSE $2 END
			RETURNING failures`, digest(limit.Name), c.now+int64(GuessWindow), c.now).Scan(&failures); err != nil {
			return err
		}
		if failures > limit.Failures {
			return admin.Refuse(admin.RateLimited,
				"there were too many wrong attempts; try again in %.0f minutes", GuessWindow.Minutes())
		}
	}
	return nil
}

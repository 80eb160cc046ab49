package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
)

const selectRevision = `SELECT coalesce(max(revision), 0) FROM policies`

// revision is one row of the policy's history.
type revision struct {
	admin.Revision
	undo sql.NullInt64 // where a rollback goes from here
}

func (r revision) number() int64 { return r.Revision.Revision }

// draft is the next revision, before it is signed.
type draft struct {
	number int64
	change rollout.Change
	// undo, if set, is where a rollback is to go from here. Otherwise that is the
	// last revision with other rules.
	undo *sql.NullInt64
}

// Revise makes a change to the newest revision, and signs the result as the next.
func (s *Store) Revise(ctx context.Context, by Actor, action string, change rollout.Change) (admin.Policy, error) {
	return s.revising(ctx, by, action, func(_ conn, last revision) (draft, error) {
		return draft{number: last.number() + 1, change: change}, nil
	})
}

// Rollback publishes earlier rules again. It takes over that revision's own way
// back, so a second rollback goes further, and does not undo the first.
func (s *Store) Rollback(ctx context.Context, by Actor, request admin.Rollback) (admin.Policy, error) {
	return s.revising(ctx, by, "policy.rollback", func(c conn, last revision) (draft, error) {
		number := last.undo.Int64
		if request.Revision != nil {
			number = *request.Revision
		} else if !last.undo.Valid {
			return draft{}, admin.Refuse(protocol.InvalidRequest,
				"there is nothing before the default policy; to go to a revision of `halofyctl policy history`, name it")
		}
		target, err := c.revision(number)
		return draft{last.number() + 1, rollout.Return(target.Revision), &target.undo}, err
	})
}

// revising is the one way in which a revision comes to be.
func (s *Store) revising(ctx context.Context, by Actor, action string, plan func(conn, revision) (draft, error),
) (done admin.Policy, err error) {
	err = s.announcing(ctx, func(c conn) error {
		last, err := c.newest()
		if err != nil {
			return err
		}
		next, err := plan(c, last)
		if err != nil {
			return err
		}
		before := rulesOf(last.Release)
		if done, err = next.change(&last.Release); err != nil || done.Unchanged {
			done.Revision = last.number()
			return err
		}
		switch {
		case next.undo != nil:
			last.undo = *next.undo
		case before != rulesOf(last.Release):
			last.undo = sql.NullInt64{Int64: last.number(), Valid: true}
		}
		done.Revision = next.number
		return s.sign(c, by, action, done, last)
	})
	return done, err
}

// rulesOf returns all in a release that a rollback brings back, in a form that can be compared.
func rulesOf(r bundle.Release) any {
	r.Switches, r.Reviews = nil, nil
	rules, _ := document{r}.Value() // a Release always encodes
	return rules
}

func (s *Store) sign(c conn, by Actor, action string, done admin.Policy, next revision) error {
	if err := next.Release.Validate(); err != nil {
		return admin.Refuse(protocol.InvalidRequest, "nothing was changed: %v", err)
	}
	key, err := s.policyKey(c)
	if err != nil {
		return err
	}
	signed, err := bundle.Build(next.Release, done.Revision, key)
	if err != nil {
		return err
	}
	if err := c.exec(`UPDATE policies SET bundle = NULL WHERE revision = (` + selectRevision + `)`); err != nil {
		return err
	}
	if err := c.exec(`INSERT INTO policies VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		done.Revision, c.now, by, action, done.Summary, next.undo, document{next.Release}, signed); err != nil {
		return err
	}
	return c.audit(by, action, strconv.FormatInt(done.Revision, 10), done.Summary)
}

func (c conn) newest() (revision, error) {
	var number int64
	if err := c.row(selectRevision).Scan(&number); err != nil {
		return revision{}, err
	}
	return c.revision(number)
}

func (c conn) revision(number int64) (r revision, err error) {
	err = c.row(`SELECT revision, published, actor, summary, undo, content FROM policies WHERE revision = $1`, number).
		Scan(&r.Revision.Revision, instant{&r.Published}, &r.Actor, &r.Summary, &r.undo, document{&r.Release})
	if number == 0 && errors.Is(err, sql.ErrNoRows) {
		return revision{}, nil
	}
	return r, ifAbsent(err, admin.NotFound, "there is no revision %d; see `halofyctl policy history`", number)
}

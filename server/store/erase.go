package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/server/admin"
	"halofy-agent/server/store/catalog"
	"halofy-agent/server/store/dialect"
)

// erasure is the erasure of one person.
type erasure struct {
	*Store
	admin.Erasure
	tables catalog.Catalog
	person int64
	// repeated means that it was done before, and a restored database has undone it.
	repeated bool
}

// Erase deletes all that belongs to a person, and their address wherever else it is.
// If it is cut short they are still there, signed out, and it can be run again.
func (s *Store) Erase(ctx context.Context, by Actor, request admin.NewErasure) (admin.Erased, error) {
	if again, err := s.certifyAgain(s.reading(ctx), Fold(request.Email)); again.Certificate != nil || err != nil {
		return again, err
	}
	e, err := s.planErasure(s.reading(ctx), request.Email)
	if err == nil {
		err = s.reading(ctx).refuseIfHeld(e.person)
	}
	if err != nil {
		return admin.Erased{}, err
	}
	if request.Apply {
		return e.apply(context.WithoutCancel(ctx), by)
	}
	e.Mentions, err = e.countMentions(s.reading(ctx))
	return admin.Erased{Erasure: e.Erasure}, err
}

func (s *Store) planErasure(c conn, email string) (*erasure, error) {
	id, person, err := c.person(email)
	if err != nil {
		return nil, err
	}
	e := &erasure{Store: s, person: id}
	e.Erasure = admin.Erasure{Version: admin.ErasureFormat, Person: person.ID, Email: person.Email}
	if e.tables, err = catalog.Read(c.ctx, s.db, c.db); err == nil {
		e.Rows, err = e.countRows(c)
	}
	return e, err
}

// countRows returns how many rows of each table belong to the person.
func (e *erasure) countRows(c conn) (map[string]int64, error) {
	counts := map[string]int64{}
	for _, t := range e.tables {
		ties := e.tables.Ties(t)
		if ties == nil {
			continue
		}
		var rows int64
		keys := `SELECT ` + t.Key() + ` FROM ` + t.Name + ` WHERE `
		err := c.row(`SELECT count(*) FROM (`+keys+strings.Join(ties, ` UNION `+keys)+`) theirs`, e.person).Scan(&rows)
		if err != nil {
			return nil, err
		} else if rows > 0 {
			counts[t.Name] = rows
		}
	}
	return counts, nil
}

// step is one transaction of an erasure. A hold that is placed meanwhile stops the next.
func (e *erasure) step(ctx context.Context, step func(conn) error) error {
	mentions := e.Mentions
	return dialect.Persisting(func() error {
		e.Mentions = mentions
		return e.announcing(ctx, func(c conn) error {
			err := c.lockPerson(e.person)
			if err == nil && !e.repeated {
				err = c.refuseIfHeld(e.person)
			}
			if err != nil {
				return err
			}
			return step(c)
		})
	})
}

func (e *erasure) apply(ctx context.Context, by Actor) (erased admin.Erased, err error) {
	// The bulk goes in batches, so that everyone else's uploads go on.
	for deleted, pace := int64(1), newPace(); deleted > 0; {
		if err := pace.batch(ctx, e.step, func(c conn) (err error) {
			if _, err = c.revokeKeys("person", e.person); err == nil {
				deleted, err = c.affect(`DELETE FROM events WHERE id IN (SELECT id FROM events WHERE person = $1 LIMIT $2)`,
					e.person, pace.rows)
			}
			return err
		}); err != nil {
			return erased, err
		}
	}
	audited, err := e.amendAudit(ctx, 0)
	if err != nil {
		return erased, err
	}
	if err := e.step(ctx, func(c conn) (err error) {
		if err := e.finish(c, audited); err != nil {
			return err
		}
		if erased, err = e.certify(c); err != nil {
			return err
		}
		by := Actor(e.redactor()(string(by))) // they may be erasing themself
		return c.audit(by, "person.erase", e.pseudonym(), fmt.Sprint(e.Rows["events"], " events"))
	}); err != nil {
		return erased, err
	}
	// A request that was under way may have named them once more.
	if _, err := e.amendAudit(ctx, audited); err != nil {
		return erased, err
	}
	if err := e.CopyCertificates(ctx); err != nil {
		return erased, err
	}
	return erased, e.db.ScrubCopies(ctx)
}

// finish deletes what is left, and makes sure that nothing is.
func (e *erasure) finish(c conn, audited int64) error {
	if err := c.markDevicesOf(`person = $1`, e.person); err != nil {
		return err
	}
	statements := []string{
		`INSERT INTO erased_keys SELECT k.public, k.device, p.uid FROM account_keys k JOIN people p ON p.id = k.person
			WHERE p.id = $1 ON CONFLICT DO NOTHING`,
		disownSpend(),
	}
	for _, t := range slices.Backward(e.tables) {
		for _, tie := range e.tables.Ties(t) {
			statements = append(statements, `DELETE FROM `+t.Name+` WHERE `+tie)
		}
	}
	for _, statement := range statements {
		if err := c.exec(statement, e.person); err != nil {
			return err
		}
	}
	if err := e.replaceMentions(c, audited); err != nil {
		return err
	}
	left, err := e.countRows(c)
	if err == nil && len(left) > 0 {
		err = fmt.Errorf("after erasing %s, rows are left: %v", e.Person, left)
	}
	return err
}

// addressHash stands for an address once that is erased.
func (s *Store) addressHash(email string) []byte {
	return keyedHash(s.master.Derive("erased addresses"), email)
}

// lastErased returns, for those who upload, when someone with their address was last erased.
func (s *Store) lastErased(c conn, uploads []*upload) (map[int64]int64, error) {
	addresses, people, erased := make([][]byte, len(uploads)), map[string]int64{}, map[int64]int64{}
	for i, u := range uploads {
		addresses[i] = s.addressHash(u.Person.Email)
		people[string(addresses[i])] = u.person
	}
	w := anyOf(`address`, addresses)
	return erased, c.each(func(row scanner) error {
		var address []byte
		var last int64
		err := row.Scan(&address, &last)
		erased[people[string(address)]] = last
		return err
	}, `SELECT address, max(erased) FROM erasures`+w.where()+` GROUP BY address`, w.args...)
}

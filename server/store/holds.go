package store

import (
	"context"
	"fmt"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// Holds lists the legal holds, oldest first.
func (s *Store) Holds(ctx context.Context, p Paging) (admin.Page[admin.Hold], error) {
	return listByID(s.reading(ctx), p, func(row scanner, h *admin.Hold) (id string, err error) {
		err = row.Scan(&id, &h.Matter, &h.Person, &h.Actor, instant{&h.Placed})
		return id, err
	}, `SELECT h.id, h.matter, p.email, h.actor, h.placed FROM holds h JOIN people p ON p.id = h.person
		WHERE h.id > $1 ORDER BY h.id`)
}

func parseMatter(matter string) (string, error) {
	if matter = Fold(matter); matter == "" || !event.IsLabel(matter) {
		return "", admin.Refuse(protocol.InvalidRequest, "name the matter in one short line, such as case-17")
	}
	return matter, nil
}

// PlaceHold holds people by name, so that moving to another team releases nobody.
func (s *Store) PlaceHold(ctx context.Context, by Actor, hold admin.NewHold) (change admin.HoldChange, err error) {
	matter, err := parseMatter(hold.Matter)
	if err != nil {
		return change, err
	}
	// Each step of an erasure is announced too, so the two never overlap.
	err = s.announcing(ctx, func(c conn) (err error) {
		var w conditions
		values := w.bind(`?, ?, CAST(? AS BIGINT)`, matter, by, c.now)
		if isEmail(hold.Scope) {
			person, _, err := c.person(hold.Scope)
			if err != nil {
				return err
			}
			w.add(`id = ?`, person)
		} else {
			team, err := c.existingTeam(hold.Scope)
			if err != nil {
				return err
			}
			w.add(`id IN (SELECT person FROM members JOIN teams t ON t.id = team WHERE ` + w.under(`path`, team) + `)`)
		}
		if change.People, err = c.affect(`INSERT INTO holds (person, matter, actor, placed)
			SELECT id, `+values+` FROM people`+w.where()+` ON CONFLICT DO NOTHING`, w.args...); err != nil {
			return err
		}
		return c.audit(by, "hold.place", Fold(hold.Scope), fmt.Sprintf("matter %s, %d people", matter, change.People))
	})
	change.Applied = err == nil
	return change, err
}

// ReleaseHolds ends the holds of a matter. The next sweep deletes what only they were keeping.
func (s *Store) ReleaseHolds(ctx context.Context, by Actor, r admin.HoldRelease) (change admin.HoldChange, err error) {
	matter, err := parseMatter(r.Matter)
	if err != nil {
		return change, err
	}
	c := s.reading(ctx)
	if err := c.row(`SELECT count(*) FROM holds WHERE matter = $1 HAVING count(*) > 0`, matter).
		Scan(&change.People); err != nil {
		return change, ifAbsent(err, admin.NotFound, "nobody is held for %q; see `halofyctl holds list`", matter)
	}
	if change.Rows, err = s.keptOnlyBy(c, matter); err != nil || !r.Apply {
		return change, err
	}
	err = s.writing(ctx, func(c conn) (err error) {
		if change.People, err = c.affect(`DELETE FROM holds WHERE matter = $1`, matter); err != nil {
			return err
		}
		return c.audit(by, "hold.release", matter, fmt.Sprint(change.People, " people"))
	})
	change.Applied = err == nil
	return change, err
}

// keptOnlyBy counts the content that is past its retention, and held for no other matter.
func (s *Store) keptOnlyBy(c conn, matter string) (map[string]int64, error) {
	promises, err := c.promises()
	if err != nil {
		return nil, err
	}
	expired, err := s.contentBefore(c, promises, func(p Promise) int64 { return p.cutoff(c.now) })
	kept := map[string]int64{}
	for i := 0; i < len(expired) && err == nil; i++ {
		var rows int64
		sel := expired[i]
		if err = c.row(`SELECT count(*) FROM `+sel.table+` WHERE `+sel.among+` AND `+sel.age+` < $1 AND `+sel.owner+
			` IN (SELECT person FROM holds GROUP BY person HAVING min(matter) = $2 AND count(*) = 1)`, sel.cutoff, matter).
			Scan(&rows); rows > 0 {
			kept[sel.table] += rows
		}
	}
	return kept, err
}

// refuseIfHeld stands between a person and their erasure.
func (c conn) refuseIfHeld(person int64) error {
	var matters []string
	err := c.each(collect(&matters), `SELECT matter FROM holds WHERE person = $1 ORDER BY id`, person)
	if len(matters) > 0 {
		return admin.Refuse(protocol.InvalidRequest, "they are under a legal hold (%s), so they cannot be erased; "+
			"end it with `halofyctl holds release`", strings.Join(matters, ", "))
	}
	return err
}

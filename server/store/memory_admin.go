package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// Memories lists memories with their content, oldest first. The reading is recorded for each author.
func (s *Store) Memories(ctx context.Context, q admin.MemoryQuery, p Paging) (admin.Page[admin.Memory], error) {
	c := s.reading(ctx)
	w, err := c.selectingMemories(q)
	if err != nil {
		return admin.Page[admin.Memory]{}, err
	}
	return s.showMemories(c, c.caller().Name, w, p)
}

// OwnMemories is Memories for those that an account's person wrote, read by that person.
func (s *Store) OwnMemories(ctx context.Context, a Account, p Paging) (admin.Page[admin.Memory], error) {
	var w conditions
	w.add(`m.person = ?`, a.person)
	return s.showMemories(s.reading(ctx), Actor(a.Person.Email), w, p)
}

func (s *Store) showMemories(c conn, by Actor, w conditions, p Paging) (admin.Page[admin.Memory], error) {
	scan, authors := s.memoryScanner(), map[string]int{}
	page, err := listWhere(c, p, func(row scanner, item *admin.Memory) (string, error) {
		var m recalled
		err := scan(row, &m)
		*item = m.Memory
		authors[m.Author]++
		return strconv.FormatInt(m.row, 10), err
	}, selectMemories, w, `m.id`)
	if err != nil || len(authors) == 0 {
		return page, err
	}
	var seen []Seen
	for _, author := range slices.Sorted(maps.Keys(authors)) {
		seen = append(seen, Seen{Person: author, Items: authors[author]})
	}
	return page, s.NoteViews(c.ctx, by, protocol.ReadMemory, seen...)
}

// selectingMemories returns the conditions for what a query names, within the caller's reach.
func (c conn) selectingMemories(q admin.MemoryQuery) (w conditions, err error) {
	w.reached(c, `m.person`, `m.team`)
	if err := w.onlyPerson(c, `m.person`, q.Person); err != nil {
		return w, err
	}
	if q.Team != "" {
		path, err := c.existingTeam(q.Team)
		if err != nil {
			return w, err
		}
		w.add(w.under(`m.space`, path))
	}
	return w, nil
}

// RemoveMemories deletes memories, or only says how many it would.
func (s *Store) RemoveMemories(ctx context.Context, by Actor, r admin.MemoryRemoval,
) (out admin.MemoriesRemoved, err error) {
	if len(r.IDs) == 0 && r.Person+r.Team == "" {
		return out, admin.Refuse(protocol.InvalidRequest, "nothing is named; give ids, a person or a team")
	}
	err = s.writing(ctx, func(c conn) error {
		w, err := c.selectingMemories(admin.MemoryQuery{Person: r.Person, Team: r.Team})
		if err != nil {
			return err
		}
		if err := c.narrowToIDs(&w, r.IDs); err != nil {
			return err
		}
		if out, err = c.removeMemories(w, r.Apply); err != nil || !r.Apply {
			return err
		}
		left, err := c.removeMemories(w, false)
		if out.Left = left.Removed; err != nil {
			return err
		}
		return c.audit(by, "memory.remove", Fold(r.Person),
			fmt.Sprintf("removed %d; team %q, ids %v", out.Removed, Fold(r.Team), r.IDs))
	})
	return out, err
}

// narrowToIDs keeps only some memories, if any are named, and refuses an id that is not among the rest.
func (c conn) narrowToIDs(w *conditions, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if i := slices.IndexFunc(ids, event.NotLabel); i >= 0 {
		return admin.Refuse(protocol.InvalidRequest, "%.40q is not an id; see `halofyctl memory list`", ids[i])
	}
	w.among(`m.uid`, ids)
	known, err := firstColumn[string](c, `SELECT m.uid FROM memories m`+w.where(), w.args...)
	if i := slices.IndexFunc(ids, func(id string) bool { return !slices.Contains(known, id) }); i >= 0 && err == nil {
		return admin.Refuse(admin.NotFound,
			"there is no memory %.40q, so none was removed; see `halofyctl memory list`", ids[i])
	}
	return err
}

package store

import (
	"fmt"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/editorial"
	"halofy-agent/server/memory/fulltext"
)

// passageID is made of a document's row and the passage's place in it.
const passageID = "doc_%d_%d"

// Knowledge is not sealed, so its terms need no secret key.
func passageIndex(a Asker) index {
	return index{"passages", `space`, protocol.Lineage(a.Person.Team), fulltext.NewHasher(nil)}
}

// indexPassages makes a newly published item searchable, if it is knowledge. Its passages go when it does.
func (c conn) indexPassages(document int64, item editorial.Copy) error {
	if item.Kind != protocol.Knowledge {
		return nil
	}
	hasher := fulltext.NewHasher(nil)
	for place, body := range fulltext.Passages(item.Body) {
		if err := c.exec(`INSERT INTO passages (document, place, space, terms, body) VALUES ($1, $2, $3, $4, $5)`,
			document, place, item.Team, hasher.Terms(item.Team, item.Title+"\n"+body), body); err != nil {
			return err
		}
	}
	return nil
}

// knowledge is as Store.memories, for knowledge.
func (*Store) knowledge(c conn, w conditions, suffix string) (all []recalled, err error) {
	err = c.each(func(row scanner) error {
		m := recalled{Memory: memory.Memory{Type: memory.Knowledge}}
		var document, place int64
		var more bool
		err := row.Scan(&m.row, &m.space, &document, &place, &m.Content, &m.Document, instant{&m.Written}, &more)
		if m.ID = fmt.Sprintf(passageID, document, place); more {
			m.Next = fmt.Sprintf(passageID, document, place+1)
		}
		m.Scope, m.Namespace = describeSpace(m.space, "")
		all = append(all, m)
		return err
	}, `SELECT m.id, m.space, m.document, m.place, m.body, p.name, p.published,
		EXISTS (SELECT 1 FROM passages WHERE document = m.document AND place = m.place + 1)
		FROM passages m LEFT JOIN published p ON p.id = m.document`+w.where()+suffix, w.args...)
	return all, err
}

// visiblePassage returns the passage that an id names, or false if it names none that a sees.
func (s *Store) visiblePassage(c conn, a Asker, id string) (memory.Memory, bool, error) {
	var document, place int64
	_, _ = fmt.Sscanf(id, passageID, &document, &place) // no document has the row 0
	var w conditions
	w.add(`m.document = ? AND m.place = ?`, document, place)
	found, err := s.knowledge(c, w, "")
	if len(found) == 0 || found[0].ID != id || !slices.Contains(a.spaces(), found[0].space) {
		return memory.Memory{}, false, err
	}
	return found[0].Memory, true, err
}

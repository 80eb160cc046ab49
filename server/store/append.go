package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// detail is the stored form of the metadata that has no column. Its empty fields
// hide those of the event that do, so a new field of Event is kept by default.
type detail struct {
	*event.Event
	ID      struct{} `json:"id,omitzero"`
	Seq     struct{} `json:"seq,omitzero"`
	Type    struct{} `json:"type,omitzero"`
	Time    struct{} `json:"time,omitzero"`
	Host    struct{} `json:"host,omitzero"`
	Session struct{} `json:"session,omitzero"`
	Tokens  struct{} `json:"usage,omitzero"`
	Content bool     `json:"content,omitempty"` // whether it had any
}

// entry is an event on its way into the archive.
type entry struct {
	*event.Event
	detail string
	sealed []byte
	row    int64 // 0 unless this upload inserted it
}

// Append archives valid events in one transaction, and returns the fate of each.
func (s *Store) Append(ctx context.Context, a Account, events []*event.Event) ([]protocol.Fate, error) {
	entries, err := s.seal(a, events) // before the transaction, since SQLite has one writer
	if err != nil {
		return nil, err
	}
	if err := s.writing(ctx, func(c conn) error {
		if err := c.lockPerson(a.person); err != nil {
			return err
		}
		return s.archive(c, a, entries, 0)
	}); err != nil {
		return nil, err
	}
	fates := make([]protocol.Fate, len(entries))
	for i, e := range entries {
		if fates[i] = protocol.Duplicate; e.row != 0 {
			fates[i] = protocol.Accepted
		}
	}
	return fates, nil
}

// lockPerson has the steps that change one person's events and usage run one at a time.
func (c conn) lockPerson(person int64) error {
	return c.exec(`UPDATE people SET role = role WHERE id = $1`, person)
}

// archive stores entries for a person who is locked. For lastCheck, see meter.
func (s *Store) archive(c conn, a Account, entries []entry, lastCheck int64) error {
	if err := c.exec(`UPDATE account_keys SET used = $1 WHERE id = $2`, c.now, a.row); err != nil {
		return err
	}
	if err := s.insertEvents(c, a, entries); err != nil {
		return err
	}
	under, err := c.collectedUnder(a)
	if err != nil {
		return err
	}
	var contents [][]any
	for _, e := range entries {
		if e.row != 0 && e.sealed != nil {
			born := c.born(e.Time)
			contents = append(contents, []any{e.row, born, e.sealed, under(born)})
		}
	}
	if err := s.insert(c, `contents`, contents, "", nil); err != nil {
		return err
	}
	return s.meter(c, a, entries, lastCheck)
}

func (s *Store) seal(a Account, events []*event.Event) ([]entry, error) {
	box, err := s.master.Box(a.dataKey, a.Person.ID)
	if err != nil {
		return nil, fmt.Errorf("opening the key of %s: %w", a.Person.ID, err)
	}
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	entries := make([]entry, len(events))
	for i, e := range events {
		metadata, err := json.Marshal(detail{Event: e, Content: e.Content != nil})
		if err != nil {
			return nil, err
		}
		entries[i] = entry{Event: e, detail: string(metadata)}
		if e.Content != nil {
			plain.Reset()
			if err := encoder.Encode(e.Content); err != nil {
				return nil, err
			}
			entries[i].sealed = box.Seal(plain.Bytes(), e.ID)
		}
	}
	return entries, nil
}

// insertEvents sets the row of each entry that the archive did not have. If the person
// was erased and has come back, what happened before that counts as had.
func (s *Store) insertEvents(c conn, a Account, entries []entry) error {
	erased, err := s.lastErased(c, a.Person.Email)
	if err != nil {
		return err
	}
	sessions := map[[2]string]int64{}
	first := make(map[string]*entry, len(entries))
	rows := make([][]any, 0, len(entries))
	for i := range entries {
		e := &entries[i]
		if first[e.ID] != nil || e.Time.UnixNano() < erased {
			continue
		}
		first[e.ID] = e
		session, known := sessions[[2]string{e.Host, e.Session}]
		if !known {
			if err := c.row(`INSERT INTO sessions (person, host, name) VALUES ($1, $2, $3)
				ON CONFLICT (name, host, person) DO UPDATE SET host = $2 RETURNING id`,
				a.person, e.Host, e.Session).Scan(&session); err != nil {
				return err
			}
			sessions[[2]string{e.Host, e.Session}] = session
		}
		rows = append(rows, []any{
			a.person, e.ID, a.team, a.row, session, int64(e.Seq), e.Time.UnixNano(), c.now, string(e.Type), e.detail,
		})
	}
	if err := s.insert(c, `events (person, uid, team, account_key, session, seq, happened, received, type, detail)`, rows,
		`ON CONFLICT DO NOTHING RETURNING id, uid`, func(row scanner) error {
			var id int64
			var uid string
			if err := row.Scan(&id, &uid); err != nil {
				return err
			}
			first[uid].row = id
			return nil
		}); err != nil {
		return err
	}
	return s.summarize(c, a, entries, sessions)
}

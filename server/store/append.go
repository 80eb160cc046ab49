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
		// Locking the person keeps two uploads with the same events from deadlocking.
		if err := c.exec(`UPDATE people SET role = role WHERE id = $1`, a.person); err != nil {
			return err
		}
		if err := c.exec(`UPDATE account_keys SET used = $1 WHERE id = $2`, c.now, a.row); err != nil {
			return err
		}
		if err := s.insertEvents(c, a, entries); err != nil {
			return err
		}
		return s.insertParts(c, a, entries)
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

// insertEvents sets the row of each entry that the archive did not have.
func (s *Store) insertEvents(c conn, a Account, entries []entry) error {
	sessions := map[[2]string]int64{}
	first := make(map[string]*entry, len(entries))
	rows := make([][]any, 0, len(entries))
	for i := range entries {
		e := &entries[i]
		if first[e.ID] != nil {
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
	return s.insert(c, `events (person, uid, team, account_key, session, seq, happened, received, type, detail)`, rows,
		`ON CONFLICT DO NOTHING RETURNING id, uid`, func(row scanner) error {
			var id int64
			var uid string
			if err := row.Scan(&id, &uid); err != nil {
				return err
			}
			first[uid].row = id
			return nil
		})
}

// insertParts stores the content and usage of new events, and raises the usage
// of repeated ones.
func (s *Store) insertParts(c conn, a Account, entries []entry) error {
	var contents, usage [][]any
	for _, e := range entries {
		if e.row != 0 && e.sealed != nil {
			contents = append(contents, []any{e.row, min(e.Time.UnixNano(), c.now), e.sealed})
		}
		if e.row != 0 && e.Tokens != nil {
			usage = append(usage, append([]any{e.row, e.Tokens.Provider, e.Model}, counts(e.Tokens)...))
		}
	}
	if err := s.insert(c, `contents`, contents, "", nil); err != nil {
		return err
	}
	if err := s.insert(c, `usage`, usage, "", nil); err != nil {
		return err
	}
	for _, e := range entries {
		if e.row == 0 && e.Tokens != nil {
			if err := c.exec(raiseUsage, append([]any{a.person, e.ID}, counts(e.Tokens)...)...); err != nil {
				return err
			}
		}
	}
	return nil
}

func counts(t *event.Tokens) []any {
	return []any{t.Input, t.CacheRead, t.CacheWrite, t.CacheWrite1h, t.Output, t.Reasoning}
}

// Hosts repeat a response with partial figures, in any order, so each count is
// the highest that was ever reported.
const raiseUsage = `UPDATE usage SET
	input = CASE WHEN input < $3 THEN $3 ELSE input END,
	cache_read = CASE WHEN cache_read < $4 THEN $4 ELSE cache_read END,
	cache_write = CASE WHEN cache_write < $5 THEN $5 ELSE cache_write END,
	cache_write_1h = CASE WHEN cache_write_1h < $6 THEN $6 ELSE cache_write_1h END,
	output = CASE WHEN output < $7 THEN $7 ELSE output END,
	reasoning = CASE WHEN reasoning < $8 THEN $8 ELSE reasoning END
	WHERE event = (SELECT id FROM events WHERE person = $1 AND uid = $2)`

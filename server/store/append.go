package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/store/dialect"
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
	detail  string
	sealed  []byte
	row     int64 // 0 unless this upload inserted it
	session int64 // the row of its session, if it was inserted
}

// upload is some of an account's events on their way into the archive.
type upload struct {
	Account
	entries []entry
	// lastCheck is, for a check, when the key last sent all the usage that it had. Otherwise it is 0.
	lastCheck int64
}

// Append archives valid events in one transaction, and returns the fate of each.
func (s *Store) Append(ctx context.Context, a Account, events []*event.Event) ([]protocol.Fate, error) {
	entries, err := s.seal(a, events) // before the transaction, since SQLite has one writer
	if err != nil {
		return nil, err
	}
	if err := s.uploads.join(ctx, s, &upload{Account: a, entries: entries}); err != nil {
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

// uploadFits keeps a transaction to the size of two full uploads, since on SQLite heartbeats wait for it.
func uploadFits(taken []*upload, next *upload) bool {
	events := len(next.entries)
	for _, u := range taken {
		if events += len(u.entries); u.person == next.person {
			return false
		}
	}
	return len(taken) < dialect.InsertRows && events <= 2*protocol.MaxBatch
}

func (s *Store) storeUploads(c conn, uploads []*upload) error {
	people := make([]int64, len(uploads))
	for i, u := range uploads {
		people[i] = u.person
	}
	w := anyOf(`id`, people)
	// As lockPerson does, and in one order.
	lock := `SELECT id FROM people` + w.where() + s.db.Either(``, ` ORDER BY id FOR NO KEY UPDATE`)
	if err := c.exec(lock, w.args...); err != nil {
		return err
	}
	return s.archive(c, uploads...)
}

// lockPerson has the steps that change one person's events and usage run one at a time.
func (c conn) lockPerson(person int64) error {
	return c.exec(`UPDATE people SET role = role WHERE id = $1`, person)
}

// archive stores the uploads of different people, who are locked. The sums that
// people share come last, so that they are locked for the shortest time.
func (s *Store) archive(c conn, uploads ...*upload) error {
	if err := s.insertEvents(c, uploads); err != nil {
		return err
	}
	var keys []int64
	var contents [][]any
	for _, u := range uploads {
		under, err := c.collectedUnder(u.Account)
		if err != nil {
			return err
		}
		keys = append(keys, u.row)
		for _, e := range u.entries {
			if e.row != 0 && e.sealed != nil {
				born := c.born(e.Time)
				contents = append(contents, []any{e.row, born, e.sealed, under(born)})
			}
		}
	}
	if err := s.insert(c, `contents`, contents, "", nil); err != nil {
		return err
	}
	w := anyOf(`id`, keys)
	used := w.bind(`?`, c.now)
	if err := c.exec(`UPDATE account_keys SET used = `+used+w.where(), w.args...); err != nil {
		return err
	}
	if err := s.summarize(c, uploads); err != nil {
		return err
	}
	return s.meter(c, uploads)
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

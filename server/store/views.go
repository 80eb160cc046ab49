package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Seen is content of one person that is about to be shown to someone.
type Seen struct {
	Person        string // the email address
	Host, Session string // empty unless it is all from one conversation
	Items         int
}

// NoteViews records that someone reads content, for the audit log and for the
// people concerned. The content may be shown only once it has succeeded.
func (s *Store) NoteViews(ctx context.Context, by Actor, how protocol.Reading, seen ...Seen) error {
	if len(seen) == 0 {
		return nil
	}
	byPerson := func(a, b Seen) int { return strings.Compare(a.Person, b.Person) } // so that two reads cannot deadlock
	return s.writing(ctx, func(c conn) error {
		for _, one := range slices.SortedFunc(slices.Values(seen), byPerson) {
			if err := c.noteView(by, how, one); err != nil {
				return err
			}
			detail := fmt.Sprintf("content of %d items", one.Items)
			if one.Session != "" {
				detail += fmt.Sprintf(" of %s session %s", one.Host, one.Session)
			}
			if err := c.audit(by, "content."+string(how), Fold(one.Person), detail); err != nil {
				return err
			}
		}
		return nil
	})
}

// noteView adds to the record that a person is shown. The audit entry is up to the caller.
func (c conn) noteView(by Actor, how protocol.Reading, seen Seen) error {
	return c.exec(`INSERT INTO views (person, hour, viewer, how, host, session, items, earliest, latest)
		VALUES ((SELECT id FROM people WHERE email = $1), $2, $3, $4, $5, $6, $7, $8, $8)
		ON CONFLICT (person, hour, viewer, how, host, session) DO UPDATE SET items = views.items + $7, latest = $8`,
		Fold(seen.Person), c.now/int64(time.Hour), by, string(how), seen.Host, seen.Session, seen.Items, c.now)
}

// Views lists who has read a person's content, latest first.
func (s *Store) Views(ctx context.Context, email string, p Paging) (page admin.Page[protocol.View], err error) {
	c := s.reading(ctx)
	person, _, err := c.person(email)
	if err != nil {
		return page, err
	}
	const cursor = "%d.%d"
	var latest, id int64 = math.MaxInt64, 0
	if _, err := fmt.Sscanf(p.After, cursor, &latest, &id); err != nil && p.After != "" {
		return page, badCursor()
	}
	return list(c, p.limit(), func(row scanner, v *protocol.View) (string, error) {
		var id int64
		err := row.Scan(&id, &v.Viewer, &v.How, &v.Host, &v.Session, &v.Items, instant{&v.First}, instant{&v.Last})
		return fmt.Sprintf(cursor, v.Last.UnixNano(), id), err
	}, `SELECT id, viewer, how, host, session, items, earliest, latest FROM views
		WHERE person = $1 AND (latest, id) < ($2, $3) ORDER BY latest DESC, id DESC`, person, latest, id)
}

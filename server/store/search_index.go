package store

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/words"
)

const (
	// MaxWords is the most different words of one message that can be found.
	MaxWords = 50_000

	// A row of words is for at most this much. A search decrypts all of it.
	passageEvents, passageBytes = 16, 32 << 10
	// One step indexes at most this much, so that uploads do not wait long for the database.
	stepUploads, stepBytes = 200, 256 << 10
	// While more events arrive in a second than this, the index rests for restFactor times as long as it works.
	busyUploads, restFactor = 5000, 20
	// blockEvents is how many rows of events share the hash by which a search looks at the latest first.
	blockEvents = 1 << 14
)

// message is an event with content.
type message struct {
	admin.Record
	row, session, person, born int64
	size                       int
}

// messages returns the events with content that meet w, in the order of their arrival, not yet decrypted.
func (c conn) messages(w conditions) (all []*message, err error) {
	err = c.each(func(row scanner) error {
		m := new(message)
		all = append(all, m)
		return row.Scan(&m.row, &m.ID, &m.Type, instant{&m.Time}, &m.session, &m.person, &m.Team, &m.Host, &m.born, &m.size)
	}, `SELECT e.id, e.uid, e.type, e.happened, e.session, e.person, (SELECT path FROM teams WHERE id = e.team),
		(SELECT host FROM sessions WHERE id = e.session), c.born, length(c.sealed)
		FROM events e JOIN contents c ON c.event = e.id`+w.where()+` ORDER BY e.id`, w.args...)
	return all, err
}

// open decrypts messages, and returns those whose content is still there.
func (s *Store) open(c conn, messages []*message) ([]*message, error) {
	if len(messages) == 0 {
		return nil, nil
	}
	records := make(map[int64]*admin.Record, len(messages))
	for _, m := range messages {
		records[m.row] = &m.Record
	}
	err := s.unseal(c, records)
	return slices.DeleteFunc(slices.Clone(messages), func(m *message) bool { return m.Content == nil }), err
}

// Index makes the content that has arrived searchable, and returns when none waits. It gives way to a
// flood of uploads, and catches up after it. Several servers may run it at once.
func (s *Store) Index(ctx context.Context) error {
	hasher := s.hasher()
	var arrived int64
	for since := time.Now(); ; {
		began, before := time.Now(), arrived
		more, err := s.indexStep(ctx, hasher)
		for retry := 0; err != nil && retry < 3; retry++ { // a step fails if its content is deleted meanwhile
			more, err = s.indexStep(ctx, hasher)
		}
		if err != nil || !more {
			return err
		}
		if err := s.reading(ctx).row(selectLastEvent).Scan(&arrived); err != nil {
			return err
		}
		busy := before != 0 && float64(arrived-before) > busyUploads*time.Since(since).Seconds()
		if since = time.Now(); busy {
			select {
			case <-time.After(restFactor * time.Since(began)):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

const selectLastEvent = `SELECT coalesce(max(id), 0) FROM events`

func (s *Store) hasher() *words.Hasher { return words.NewHasher(s.master.Derive("search words")) }

func (s *Store) indexStep(ctx context.Context, hasher *words.Hasher) (more bool, err error) {
	c := s.reading(ctx)
	waiting, err := list(c, stepUploads, func(row scanner, u *[3]int64) (string, error) {
		return "", row.Scan(&u[0], &u[1], &u[2])
	}, `SELECT low, high, session FROM unindexed ORDER BY low`)
	if err != nil || len(waiting.Items) == 0 {
		return false, err
	}
	var taken []*message
	var passages [][]*message
	var done, left [][]any
	for size := 0; len(waiting.Items) > 0 && size < stepBytes; waiting.Items = waiting.Items[1:] {
		upload := waiting.Items[0]
		var w conditions
		w.add(`e.id BETWEEN ? AND ? AND e.session = ?`, upload[0], upload[1], upload[2])
		messages, err := c.messages(w)
		if err != nil {
			return false, err
		}
		for done = append(done, []any{upload[0]}); len(messages) > 0 && size < stepBytes; {
			length, bytes := passageOf(messages)
			passages, taken = append(passages, messages[:length]), append(taken, messages[:length]...)
			messages, size = messages[length:], size+bytes
		}
		if len(messages) > 0 {
			left = append(left, []any{messages[0].row, upload[1], upload[2]})
		}
	}
	if _, err := s.open(c, taken); err != nil {
		return false, err
	}
	rows := make([][]any, len(passages))
	for i, passage := range passages {
		rows[i] = wordsRow(hasher, passage)
	}
	return true, s.writing(ctx, func(c conn) error {
		var w conditions
		marks := strings.Repeat(",?", len(done))[1:]
		w.add(`low IN (`+marks+`)`, slices.Concat(done...)...)
		// Another server may have got there first. What it has left is then taken by the next step.
		if err := c.exec(`DELETE FROM unindexed`+w.where(), w.args...); err != nil {
			return err
		}
		if err := s.insert(c, `unindexed`, left, `ON CONFLICT DO NOTHING`, nil); err != nil {
			return err
		}
		return s.insert(c, `words`, rows, `ON CONFLICT DO NOTHING`, nil)
	})
}

// passageOf returns how many messages, from the first on, go in one row of words. They are from
// one hour, since the row goes as soon as retention deletes any of them.
func passageOf(messages []*message) (length, bytes int) {
	hour := func(m *message) int64 { return m.born / int64(time.Hour) }
	for i, m := range messages {
		if i > 0 && (i == passageEvents || bytes+m.size > passageBytes || hour(m) != hour(messages[0])) {
			return i, bytes
		}
		bytes += m.size
	}
	return len(messages), bytes
}

// wordsRow returns the row of words for a passage that has been decrypted.
func wordsRow(hasher *words.Hasher, passage []*message) []any {
	first, oldest, found := passage[0], passage[0], map[string]bool{}
	for _, m := range passage {
		if m.born < oldest.born {
			oldest = m
		}
		if m.Content == nil {
			continue
		}
		for word := range words.Split(words.Text(m.Content)) {
			if found[word] = true; len(found) == MaxWords {
				break
			}
		}
	}
	all := append(slices.Collect(maps.Keys(found)), personWord(first.person), hostWord(first.Host), blockWord(oldest.row))
	for _, team := range protocol.Lineage(first.Team) {
		all = append(all, teamWord(team))
	}
	for i, word := range all {
		all[i] = hasher.Hash(word)
	}
	slices.Sort(all)
	return []any{oldest.row, first.row, passage[len(passage)-1].row, strings.Join(slices.Compact(all), " ")}
}

// These let the index do a search's filtering too. No word of a text has a colon.
func personWord(person int64) string { return "person:" + strconv.FormatInt(person, 10) }
func blockWord(row int64) string     { return "block:" + strconv.FormatInt(row/blockEvents, 10) }
func teamWord(path string) string    { return "team:" + path }
func hostWord(host string) string    { return "host:" + host }

// Backlog says since when content has been waiting for the index.
func (s *Store) Backlog(ctx context.Context) (b admin.Backlog, err error) {
	err = s.reading(ctx).row(`SELECT (SELECT received FROM events WHERE id = (SELECT min(low) FROM unindexed))`).
		Scan(instant{&b.Since})
	return b, err
}

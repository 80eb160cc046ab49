package store

import (
	"context"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

const (
	// HandoffAge is how far back a handoff looks.
	HandoffAge = 30 * 24 * time.Hour
	// A project's folder is sealed with each prompt, so the latest ones are opened, this many at a time.
	promptsAtOnce, maxPrompts = 50, 2000
	// maxHandoffEvents is how many of a session's latest events of one type are read.
	maxHandoffEvents = 400
)

// LastSession returns the latest prompts, tool calls and reply of the session in which a's
// person last gave a task, on a's device. They are newest first within each type.
func (s *Store) LastSession(ctx context.Context, a Account, q protocol.HandoffQuery, isTask func(*admin.Record) bool,
) ([]*admin.Record, error) {
	c := s.reading(ctx)
	session, err := s.lastSessionIn(c, a, q, isTask)
	if err != nil || session == 0 {
		return nil, err
	}
	var all []*admin.Record
	for _, part := range []struct {
		of    event.Type
		limit int
	}{{event.Prompt, promptsAtOnce}, {event.Reply, promptsAtOnce}, {event.ToolCall, maxHandoffEvents}} {
		w := recentOnDevice(c, a)
		w.add(`e.session = ? AND e.type = ?`, session, string(part.of))
		records, _, err := s.latestEvents(c, w, part.limit, 0)
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, nil
}

func recentOnDevice(c conn, a Account) (w conditions) {
	w.add(`e.happened > ?`, c.now-int64(HandoffAge))
	w.add(`e.person = ? AND e.account_key IN (SELECT id FROM account_keys WHERE person = ?
		AND device = (SELECT device FROM account_keys WHERE id = ?))`, a.person, a.person, a.row)
	return w
}

func (s *Store) lastSessionIn(c conn, a Account, q protocol.HandoffQuery, isTask func(*admin.Record) bool,
) (int64, error) {
	w := recentOnDevice(c, a)
	w.add(`e.type = ? AND s.name <> ?`, string(event.Prompt), q.Asking)
	w.among(`s.host`, q.Consent.Hosts)
	for skip := 0; skip < maxPrompts; skip += promptsAtOnce {
		prompts, sessions, err := s.latestEvents(c, w, promptsAtOnce, skip)
		if err != nil || len(prompts) == 0 {
			return 0, err
		}
		if at := slices.IndexFunc(prompts, isTask); at >= 0 {
			return sessions[at], nil
		}
	}
	return 0, nil
}

// latestEvents returns events, newest first, and the row of each one's session. Of tool
// calls, only those that read or write files get their content, and all content is bounded.
func (s *Store) latestEvents(c conn, w conditions, limit, skip int,
) (records []*admin.Record, sessions []int64, _ error) {
	w.args = slices.Clone(w.args)
	sealed, room := map[int64]*admin.Record{}, 4*MaxPageBytes
	err := c.each(func(row scanner) error {
		var id, session int64
		var size int
		r := new(admin.Record)
		err := row.Scan(&id, &session, &r.ID, &r.Type, instant{&r.Time}, document{&detail{Event: &r.Event}},
			&r.Host, &r.Session, &size)
		if size > 0 && size <= room && (r.Tool == nil || r.Tool.Kind == event.Write || r.Tool.Kind == event.Read) {
			sealed[id], room = r, room-size
		}
		records, sessions = append(records, r), append(sessions, session)
		return err
	}, `SELECT e.id, e.session, e.uid, e.type, e.happened, e.detail, s.host, s.name, coalesce(length(c.sealed), 0)
		FROM events e LEFT JOIN sessions s ON s.id = e.session LEFT JOIN contents c ON c.event = e.id`+w.where()+
		w.bind(` ORDER BY e.happened DESC, e.seq DESC LIMIT ? OFFSET ?`, limit, skip), w.args...)
	if err == nil && len(sealed) > 0 {
		err = s.unseal(c, sealed)
	}
	return records, sessions, err
}

// AuditHandoff records that a person's own session was read back to them, or that none was found.
func (s *Store) AuditHandoff(ctx context.Context, a Account, from *protocol.HandoffSource) error {
	detail := "miss"
	if from != nil {
		detail = "from " + from.Host + " session " + from.Session
	}
	return s.writing(ctx, func(c conn) error { return c.audit(Actor(a.Person.Email), "handoff", a.Person.Email, detail) })
}

package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

// Outer joins keep the planner from starting anywhere but at conversations.
const selectConversations = `SELECT v.session, p.email, t.path, d.uid, h.facts, v.host, s.name, v.started, v.latest,
	v.prompts, v.calls, v.stopped, v.gaps FROM conversations v LEFT JOIN sessions s ON s.id = v.session
	LEFT JOIN people p ON p.id = v.person LEFT JOIN teams t ON t.id = v.team LEFT JOIN account_keys k ON k.id = v.sign_in
	LEFT JOIN devices d ON d.id = k.device LEFT JOIN health h ON h.device = k.device`

func scanConversation(row scanner, v *admin.Conversation) (cursor string, err error) {
	var id int64
	var facts protocol.Device
	err = row.Scan(&id, &v.Person, &v.Team, &v.Device, document{&facts}, &v.Host, &v.Session,
		instant{&v.Started}, instant{&v.Latest}, &v.Prompts, &v.Calls, &v.Stopped, &v.Gaps)
	v.ID, v.Hostname = strconv.FormatInt(id, 10), facts.Hostname
	return cursorAt(v.Latest, id), err
}

// Conversations lists conversations, the most lately active first. It reads no content.
// A host that was opened and closed again had none.
func (s *Store) Conversations(ctx context.Context, q admin.ConversationQuery, p Paging,
) (admin.Page[admin.Conversation], error) {
	c := s.reading(ctx)
	w, err := c.owned(`v`, q.Person, q.Team)
	if err = cmp.Or(err, w.before(`v.latest, v.session`, p)); err != nil {
		return admin.Page[admin.Conversation]{}, err
	}
	w.add(`(v.prompts + v.calls + v.stopped + v.gaps > 0 OR EXISTS (SELECT 1 FROM events e
		WHERE e.session = v.session AND e.type NOT IN ('session_start', 'session_end', 'decision')))`)
	if q.Host != "" {
		w.add(`v.host = ?`, Fold(q.Host))
	}
	return list(c, p.limit(), scanConversation,
		selectConversations+w.where()+` ORDER BY v.latest DESC, v.session DESC`, w.args...)
}

func (c conn) conversation(id string) (v admin.Conversation, session int64, err error) {
	session, _ = strconv.ParseInt(id, 10, 64) // none has the id 0
	var w conditions
	w.add(`v.session = ?`, session)
	w.reached(c, `v.person`, `v.team`)
	_, err = scanConversation(c.row(selectConversations+w.where(), w.args...), &v)
	return v, session, ifAbsent(err, admin.NotFound,
		"no conversation has the id %.40q; see `halofyctl conversations list`", id)
}

// Conversation describes one conversation. It reads no content.
func (s *Store) Conversation(ctx context.Context, id string) (d admin.ConversationDetail, err error) {
	c := s.reading(ctx)
	var session int64
	if d.Conversation, session, err = c.conversation(id); err != nil {
		return d, err
	}
	var cost prices.Cost
	totals := eachColumn(`micros, picos, input + cache_read + cache_write + output`, `coalesce(sum(%), 0)`)
	if err := c.row(`SELECT `+totals+` FROM usage WHERE event IN (SELECT id FROM events WHERE session = $1)`, session).
		Scan(&cost.Micros, &cost.Picos, &d.Cost.Tokens); err != nil {
		return d, err
	}
	d.Cost.Micros = cost.Total()
	gaps, err := s.Metadata(ctx, admin.Filter{
		Person: d.Person, Type: event.Gap, Since: d.Started, Until: d.Latest.Add(time.Nanosecond),
	}, Paging{})
	d.Losses = slices.DeleteFunc(gaps.Items, func(gap admin.Record) bool {
		return gap.Session != "" || gap.Host != "" && gap.Host != d.Host
	})
	return d, err
}

// Timeline returns a page of a conversation's events, with the content that the caller may read.
// Like every read of content, it is recorded.
func (s *Store) Timeline(ctx context.Context, q admin.TimelineQuery, p Paging) (admin.Page[admin.Record], error) {
	c := s.reading(ctx)
	v, _, err := c.conversation(q.ID)
	if err != nil {
		return admin.Page[admin.Record]{}, err
	}
	f := admin.Filter{Person: v.Person, Host: v.Host, Session: v.Session, Since: cmp.Or(q.Since, v.Started)}
	return s.Read(ctx, c.caller().Name, protocol.ReadConversation, f, p)
}

// EventTime returns the time of the event that a page of events comes after, if there is one.
func (p Paging) EventTime() (time.Time, bool) {
	var last position
	_, err := fmt.Sscanf(p.After, positionFormat, &last.happened, &last.seq, &last.row)
	return timeOf(last.happened), err == nil
}

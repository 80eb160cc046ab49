package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// Decisions lists the objections of rules, latest first.
func (s *Store) Decisions(ctx context.Context, q admin.DecisionQuery, p Paging) (admin.Page[admin.Decision], error) {
	c := s.reading(ctx)
	w, err := c.owned(`x`, q.Person, q.Team)
	if err = cmp.Or(err, oneOf("effect", q.Effect, admin.Effects()...), w.before(`x.happened, x.id`, p)); err != nil {
		return admin.Page[admin.Decision]{}, err
	}
	if q.Rule != "" {
		w.add(`x.rule = ?`, q.Rule)
	}
	if q.Effect != "" {
		w.add(`x.effect = ?`, string(q.Effect))
	}
	return list(c, p.limit(), func(row scanner, d *admin.Decision) (string, error) {
		var id int64
		var conversation sql.NullString
		e := event.Event{Tool: &event.Tool{}, Receipt: &event.Receipt{}}
		err := row.Scan(&id, instant{&d.Time}, &d.Gate, &d.Rule, &d.Effect, &d.Event, document{&detail{Event: &e}},
			&d.Person, &d.Team, &d.Host, &conversation)
		d.Revision, d.Tool, d.Conversation = e.Receipt.Revision, e.Tool.Name, conversation.String
		return cursorAt(d.Time, id), err
	}, `SELECT x.id, x.happened, x.gate, x.rule, x.effect, e.uid, e.detail, p.email, t.path, s.host, v.session
		FROM decisions x LEFT JOIN events e ON e.id = x.event LEFT JOIN people p ON p.id = x.person
		LEFT JOIN teams t ON t.id = x.team LEFT JOIN sessions s ON s.id = e.session
		LEFT JOIN conversations v ON v.session = e.session`+w.where()+` ORDER BY x.happened DESC, x.id DESC`, w.args...)
}

// RuleCounts says how often each rule has lately objected, the most often first.
func (s *Store) RuleCounts(ctx context.Context, q admin.TeamQuery) (admin.RuleCounts, error) {
	c := s.reading(ctx)
	w, err := c.owned(`rule_days`, "", q.Team)
	if err != nil {
		return admin.RuleCounts{}, err
	}
	w.add(`day >= ?`, c.now/int64(24*time.Hour)-admin.RuleDays)
	counts := admin.RuleCounts{Rules: []admin.RuleCount{}}
	err = c.each(func(row scanner) error {
		var r admin.RuleCount
		err := row.Scan(&r.Gate, &r.Rule, &r.Effect, &r.Times)
		counts.Rules = append(counts.Rules, r)
		return err
	}, `SELECT gate, rule, effect, sum(times) FROM rule_days`+w.where()+
		` GROUP BY gate, rule, effect ORDER BY 4 DESC, 2, 3`, w.args...)
	return counts, err
}

const cursorFormat = "%d.%d"

// cursorAt returns the cursor of a list that is ordered by a time and then an id.
func cursorAt(t time.Time, id int64) string { return fmt.Sprintf(cursorFormat, t.UnixNano(), id) }

// before adds that two columns, a time and an id, come before the cursor of a list that has the latest first.
func (w *conditions) before(columns string, p Paging) error {
	if p.After == "" {
		return nil
	}
	var at, id int64
	if _, err := fmt.Sscanf(p.After, cursorFormat, &at, &id); err != nil {
		return badCursor()
	}
	w.add(`(`+columns+`) < (?, ?)`, at, id)
	return nil
}

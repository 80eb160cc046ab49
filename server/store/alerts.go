package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"halofy-agent/server/admin"
)

const (
	// AlertEvery is how often one of the servers looks for what to alert of.
	AlertEvery = 30 * time.Second
	// alertMemory is how long an occurrence is remembered, and so not reported again.
	alertMemory = 366 * 24 * time.Hour
)

// lookout gathers the alerts of one look, by a digest of their occurrence.
type lookout struct {
	conn
	since  int64 // what has not changed since then was seen by an earlier look
	alerts []admin.Alert
	keys   [][]byte
}

// RaiseAlerts stores an alert for each occurrence that has none, if a webhook is there to be told.
func (s *Store) RaiseAlerts(ctx context.Context) error {
	l := lookout{conn: s.reading(ctx)}
	var looked int64
	var wanted bool
	err := l.row(`SELECT looked, EXISTS (SELECT 1 FROM sinks WHERE kind = $1) FROM lookout`, admin.Webhook).
		Scan(&looked, &wanted)
	if err != nil || !wanted || max(l.now-looked, looked-l.now) < int64(AlertEvery) {
		return err
	}
	l.since = min(looked, l.now) - int64(clockMargin)
	for _, look := range []func() error{l.atBudgets, l.atHooks, l.atVersions} {
		if err := look(); err != nil {
			return err
		}
	}
	return s.writing(ctx, func(c conn) error {
		if err := c.exec(`UPDATE lookout SET looked = $1`, l.now); err != nil {
			return err
		}
		for i, alert := range l.alerts {
			// Someone who has been erased since the look must not be named again.
			if err := c.exec(`INSERT INTO alerts (occurrence, person, raised, expires, body)
				SELECT $1, (SELECT id FROM people WHERE email = $2), $3, $4, $5
				WHERE $2 = '' OR EXISTS (SELECT 1 FROM people WHERE email = $2) ON CONFLICT DO NOTHING`,
				l.keys[i], alert.Person, c.now, c.now+int64(alertMemory), document{alert}); err != nil {
				return err
			}
		}
		return nil
	})
}

// raise adds an alert, unless there is one for the occurrence that some facts identify.
func (l *lookout) raise(alert admin.Alert, facts ...any) error {
	key := digest(fmt.Sprintln(alert.Type, facts))
	var known bool
	err := l.row(`SELECT EXISTS (SELECT 1 FROM alerts WHERE occurrence = $1)`, key).Scan(&known)
	if err == nil && !known {
		// Devices chose some of the words, and chat programs act on what is between angle brackets.
		alert.Text = strings.NewReplacer("<", "‹", ">", "›").Replace(alert.Text)
		alert.ID, alert.Time = newID("alert"), timeOf(l.now)
		l.alerts, l.keys = append(l.alerts, alert), append(l.keys, key)
	}
	return err
}

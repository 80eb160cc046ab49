package store

import (
	"fmt"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// position is an event's place in conversation order.
type position struct{ happened, seq, row int64 }

const positionFormat = "%d.%d.%d"

func (p position) String() string { return fmt.Sprintf(positionFormat, p.happened, p.seq, p.row) }

// selecting returns the conditions for the "events e" that pass f and follow a cursor.
// A person, team or type that does not exist is refused, since an empty export
// would pass for an answer.
func (c conn) selecting(f admin.Filter, after string) (w conditions, err error) {
	start := position{happened: nanoseconds(f.Since), seq: -1}
	if after != "" {
		if _, err := fmt.Sscanf(after, positionFormat, &start.happened, &start.seq, &start.row); err != nil {
			return w, badCursor()
		}
	}
	w.add(`(e.happened, e.seq, e.id) > (?, ?, ?)`, start.happened, start.seq, start.row)
	w.reached(c, `e.person`, `e.team`)
	if !f.Until.IsZero() {
		w.add(`e.happened < ?`, nanoseconds(f.Until))
	}
	if err := w.onlyPerson(c, `e.person`, f.Person); err != nil {
		return w, err
	}
	if err := w.onlyTeam(c, `e.team`, f.Team); err != nil {
		return w, err
	}
	if f.Host != "" {
		w.add(`(SELECT host FROM sessions WHERE id = e.session) = ?`, f.Host)
	}
	if f.Session != "" {
		w.add(`e.session IN (SELECT id FROM sessions WHERE name = ?)`, f.Session)
	}
	if f.Type != "" {
		if !slices.Contains(event.Types(), f.Type) {
			return w, admin.Refuse(protocol.InvalidRequest, "%q is not a type of event; use one of %v", f.Type, event.Types())
		}
		w.add(`e.type = ?`, f.Type)
	}
	return w, nil
}

// nanoseconds returns the time that a column can hold which is nearest to t.
func nanoseconds(t time.Time) int64 {
	return max(int64(t.Sub(time.Unix(0, 0))), 0) // Sub saturates where UnixNano overflows
}

func (c conn) existingTeam(team string) (path string, err error) {
	if path, err = parseTeam(team); err != nil {
		return "", err
	}
	if err := c.mayReach(path); err != nil {
		return "", err
	}
	err = c.row(`SELECT path FROM teams WHERE path = $1`, path).Scan(&path)
	return path, ifAbsent(err, admin.NotFound, "there is no team %s; see `halofyctl teams list`", path)
}

// onlyPerson adds that a column holds the id of a person, if a query names one.
func (w *conditions) onlyPerson(c conn, column, email string) error {
	if email == "" {
		return nil
	}
	person, _, err := c.person(email)
	w.add(column+` = ?`, person)
	return err
}

// onlyTeam adds that a column holds the id of a team or of one below it, if a query names one.
func (w *conditions) onlyTeam(c conn, column, team string) error {
	if team == "" {
		return nil
	}
	path, err := c.existingTeam(team)
	w.inTeam(column, path)
	return err
}

// owned returns the conditions on a table with a person and a team, for the rows in the caller's
// reach that are one person's, and of one team or those below it. Both may be empty.
func (c conn) owned(table, email, team string) (w conditions, err error) {
	w.reached(c, table+`.person`, table+`.team`)
	if err := w.onlyPerson(c, table+`.person`, email); err != nil {
		return w, err
	}
	err = w.onlyTeam(c, table+`.team`, team)
	return w, err
}

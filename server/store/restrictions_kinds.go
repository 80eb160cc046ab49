package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// restriction is one kind of decision.
type restriction struct {
	table string
	name  string // the SQL for what names a row in any copy of the database
	among string // the rows that are saved
	// impose brings back a saved row. Without it, the saved rows are all that is allowed, and others are deleted.
	impose func(c conn, name string) error
}

func restrictionKinds() []restriction {
	const whose = `(SELECT uid FROM people WHERE id = person) || ' ' || `
	const right = `role || ' ' || team || CASE WHEN content THEN ' content' ELSE '' END`
	revoked := func(table string) restriction {
		return restriction{table, `uid`, `revoked IS NOT NULL`, func(c conn, uid string) error {
			return c.exec(`UPDATE `+table+` SET revoked = $2 WHERE uid = $1`, uid, c.now)
		}}
	}
	return []restriction{
		{"holds", whose + `matter`, `TRUE`, conn.holdAgain},
		{"disclosures", `version || ' ' || days`, `TRUE`, conn.shortenAgain},
		{"people", `uid`, `offboarded IS NOT NULL`, conn.offboardAgain},
		{"devices", `uid`, `revoked IS NOT NULL`, conn.revokeDeviceAgain},
		revoked("account_keys"),
		revoked("tokens"),
		revoked("api_tokens"),
		{"rights", whose + right, `TRUE`, nil},
		{"mappings", `name || ' ' || ` + right, `TRUE`, nil},
		{"sinks", `name || ' ' || origin || CASE WHEN content THEN ' content' ELSE '' END`, `TRUE`, nil},
	}
}

func (k restriction) rows(c conn) ([]string, error) {
	names, err := firstColumn[string](c, `SELECT `+k.name+` FROM `+k.table+` WHERE `+k.among)
	slices.Sort(names)
	return names, err
}

// repeat does nothing for a saved row whose subject the database never had.
func (k restriction) repeat(c conn, saved []string) error {
	present, err := k.rows(c)
	if err != nil {
		return err
	}
	if k.impose != nil {
		return c.eachBeyond(saved, present, k.impose)
	}
	return c.eachBeyond(present, saved, func(c conn, name string) error {
		return c.exec(`DELETE FROM `+k.table+` WHERE `+k.name+` = $1`, name)
	})
}

// eachBeyond takes a step for each name that is not among some others, which are sorted.
func (c conn) eachBeyond(names, others []string, step func(conn, string) error) error {
	for _, name := range names {
		if _, found := slices.BinarySearch(others, name); found {
			continue
		}
		if err := step(c, name); err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	return nil
}

func (c conn) holdAgain(name string) error {
	person, matter, _ := strings.Cut(name, " ")
	return c.exec(`INSERT INTO holds (person, matter, actor, placed)
		SELECT id, $2, 'server', CAST($3 AS BIGINT) FROM people WHERE uid = $1`, person, matter, c.now)
}

func (c conn) shortenAgain(name string) error {
	var version, days int
	if _, err := fmt.Sscan(name, &version, &days); err != nil {
		return err
	}
	return c.exec(`UPDATE disclosures SET days = $2 WHERE version <= $1 AND days > $2`, version, days)
}

func (c conn) offboardAgain(uid string) error {
	var id int64
	var email string
	err := c.row(`SELECT id, email FROM people WHERE uid = $1`, uid).Scan(&id, &email)
	if err == nil {
		_, err = c.offboard("server", id, email)
	}
	return err
}

func (c conn) revokeDeviceAgain(uid string) error {
	var id int64
	if err := c.row(`UPDATE devices SET revoked = $2 WHERE uid = $1 RETURNING id`, uid, c.now).Scan(&id); err != nil {
		return err
	}
	return c.endStanding(id)
}

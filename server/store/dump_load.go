package store

import (
	"fmt"
	"io"
	"slices"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"

	"halofy-agent/server/admin"
)

// loadBytes is how much of a dump is in memory at once, beyond one row.
const loadBytes = 4 << 20

// load makes a schema in an empty database, fills it from a dump, and reads it all back. It is
// one transaction, so whatever goes wrong leaves the database empty.
func (d dialect) load(c conn, schema int64, dump io.Reader) ([]Tally, error) {
	tables, err := d.emptyTables(c, schema)
	if err != nil {
		return nil, err
	}
	written, err := readDump(dump, func(heading string) (func([]byte) error, error) {
		i := slices.IndexFunc(tables, func(t *table) bool { return t.heading() == heading })
		if i < 0 {
			return nil, fmt.Errorf("schema %d has no table %s; use the release that made it", schema, heading)
		}
		return d.filling(c, tables[i]), nil
	})
	if err != nil {
		return nil, err
	}
	found, err := d.dump(c, io.Discard)
	if err != nil {
		return nil, err
	}
	for _, tally := range found {
		if !slices.Contains(written, tally) {
			return nil, fmt.Errorf("the table %s did not read back as it was written, so nothing was kept", tally.Table)
		}
	}
	// Ids go on from the highest that is left, and a sink may have been further.
	for _, kind := range []string{admin.OTLP, admin.Webhook} {
		table, _ := source(kind)
		last := `(SELECT coalesce(max(id), 0) FROM ` + table + `)`
		if err := c.exec(`UPDATE sinks SET place = `+last+` WHERE kind = $1 AND place > `+last, kind); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// emptyTables makes the tables of a version of the schema, without the rows that they start with.
func (d dialect) emptyTables(c conn, schema int64) (catalog, error) {
	versions, err := database.NewStore(d.name, goose.DefaultTablename)
	if err != nil {
		return nil, err
	}
	scripts, err := d.scripts()
	if err == nil {
		err = versions.CreateVersionTable(c.ctx, c.db)
	}
	for _, s := range append([]script{{0, `SELECT 1`}}, scripts...) { // goose records a version 0
		if err == nil && s.version <= schema {
			if err = c.exec(s.sql); err == nil {
				err = versions.Insert(c.ctx, c.db, database.InsertRequest{Version: s.version})
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("making the tables: %w", err)
	}
	tables, err := d.catalog(c)
	for i := len(tables) - 1; i >= 0 && err == nil; i-- {
		err = c.exec(`DELETE FROM ` + tables[i].name)
	}
	return tables, err
}

// filling returns a function that inserts the rows of a dump into t.
func (d dialect) filling(c conn, t *table) func(record []byte) error {
	var rows [][]any
	var size int
	return func(record []byte) error {
		if record != nil {
			row, err := t.decodeRow(record)
			rows, size = append(rows, row), size+len(record)
			if err != nil || len(rows) < insertRows && size < loadBytes {
				return err
			}
		}
		err := d.insert(c, t.heading(), rows, "", nil)
		if rows, size = nil, 0; err == nil && record == nil && t.has("id") {
			err = c.exec(d.resumeIDs(t.name, "id"))
		}
		if err != nil {
			return fmt.Errorf("writing the table %s: %w", t.name, err)
		}
		return nil
	}
}

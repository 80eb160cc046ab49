//go:build unix

package formats

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// inTables runs a statement for each table of the stopped server that meets a condition.
func inTables(mode, condition string, run func(db *sql.DB, table string) error) error {
	db, err := sql.Open("sqlite", "file:"+filepath.Join(NewServer().Data(), "halofy.db")+"?mode="+mode)
	if err != nil {
		return err
	}
	defer db.Close()
	rows, err := db.Query(`SELECT name FROM sqlite_schema t WHERE type = 'table' AND ` + condition)
	if err != nil {
		return err
	}
	defer rows.Close()
	var tables []string
	for rows.Next() {
		tables = append(tables, "")
		err = errors.Join(err, rows.Scan(&tables[len(tables)-1]))
	}
	for _, table := range tables {
		err = errors.Join(err, run(db, table))
	}
	return errors.Join(err, rows.Err())
}

// EmptyTables returns the tables of the stopped server that have no row.
func EmptyTables() (empty []string, err error) {
	err = inTables("ro", `name NOT GLOB '*_index*'`, func(db *sql.DB, table string) error {
		var filled bool
		err := db.QueryRow(`SELECT EXISTS (SELECT 1 FROM ` + table + `)`).Scan(&filled)
		if !filled {
			empty = append(empty, table)
		}
		return err
	})
	return empty, err
}

// Prolong puts off everything that expires in the stopped server's database, as if it had been made just now.
func (e Expected) Prolong() error {
	const expiring = `EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE name = 'expires')`
	return inTables("rw", expiring, func(db *sql.DB, table string) error {
		_, err := db.Exec(fmt.Sprintf(`UPDATE %s SET expires = expires + %d`, table, time.Since(e.Made)))
		return err
	})
}

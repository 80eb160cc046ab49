// Package dialect is all that differs between SQLite and PostgreSQL: how each is opened, its names for types, its
// full-text index, and the few questions that each answers from books of its own.
//
// Package store writes its SQL once, in SQLite's words, and comes here for the rest. Nothing here knows the schema,
// but for which tables have a full-text index.
package dialect

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"modernc.org/sqlite"
)

const (
	// File is the SQLite database, in the data folder.
	File = "halofy.db"

	poolSize = 8
)

// Dialect is an open database of either kind.
type Dialect struct {
	// With a pool each, neither writers that wait for a lock nor slow pages keep a device from a connection.
	Readers, Browsers, Writers *sql.DB
	Lanes                      int // how many transactions may store uploads at once

	schema      Schema
	tables      []string // that the schema makes
	name        goose.Dialect
	migrating   []goose.ProviderOption
	types       *strings.Replacer  // applied to the schema
	placeholder func(n int) string // for statements with hundreds of parameters
}

// Open opens the PostgreSQL database at an address or, with none, the SQLite database in a folder.
func Open(dir, address string, schema Schema) (d *Dialect, err error) {
	if address != "" {
		d, err = openPostgres(address)
	} else {
		d, err = openSQLite(filepath.Join(dir, File))
	}
	if err != nil {
		return nil, err
	}
	d.schema, d.tables = schema, schema.tables()
	return d, nil
}

// Close closes every connection.
func (d *Dialect) Close() error {
	return errors.Join(d.Readers.Close(), d.Browsers.Close(), d.Writers.Close())
}

// Postgres reports whether the database is PostgreSQL.
func (d *Dialect) Postgres() bool { return d.name == goose.DialectPostgres }

func sized(db *sql.DB, connections int) *sql.DB {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

func openSQLite(path string) (*Dialect, error) {
	for _, file := range []string{path, path + "-wal", path + "-shm"} {
		if closedToUs(file) { // SQLite would name neither the file nor the cause
			return nil, fmt.Errorf("this account may not read %s; run this as the server's account, "+
				"or if another has made the file, as sudo does, give it to that account with chown", file)
		}
	}
	// SQLite gives its side files the mode of this one.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
	}
	pool := func(size int, settings string) (*sql.DB, error) {
		connector, err := sqlite.NewConnector("file:" + url.PathEscape(path) + "?_pragma=busy_timeout(30000)" + settings)
		if err != nil {
			return nil, err
		}
		return sized(sql.OpenDB(preparing{connector}), size), nil
	}
	// A device discards what the server has acknowledged, so every commit is synced.
	writers, err := pool(1, "&_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)"+
		"&_pragma=foreign_keys(on)&_pragma=secure_delete(on)&_pragma=cache_size(-65536)"+
		"&_pragma=temp_store(memory)&_pragma=wal_autocheckpoint(32768)") // pages; CopyLog has done most by then
	if err != nil {
		return nil, err
	}
	readers, err := pool(poolSize, "&_pragma=query_only(on)")
	if err != nil {
		return nil, err
	}
	browsers, err := pool(poolSize, "&_pragma=query_only(on)")
	return &Dialect{
		Readers: readers, Browsers: browsers, Writers: writers, Lanes: 1, name: goose.DialectSQLite3,
		types:       strings.NewReplacer(wordIndexes(sqliteWordIndex)...),
		placeholder: func(int) string { return "?" }, // SQLite finds each "$n" by a linear search
	}, err
}

func openPostgres(address string) (*Dialect, error) {
	config, err := pgx.ParseConfig(address)
	if scheme, _, _ := strings.Cut(address, "://"); err != nil || scheme != "postgres" && scheme != "postgresql" {
		// The cause is left out, since it could quote a password.
		return nil, errors.New("the database address is not valid; write it as postgres://USER@HOST/DATABASE")
	}
	locker, err := lock.NewPostgresSessionLocker()
	pool := func(plans string) *sql.DB {
		return sized(stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, c *pgx.Conn) error {
			// With JIT, compiling a page's query takes ten times as long as running it.
			_, err := c.Exec(ctx, `SET jit = off; SET plan_cache_mode = `+plans)
			return err
		})), poolSize)
	}
	return &Dialect{
		// No one plan suits a filter that matches a few devices and one that matches most.
		Readers: pool("auto"), Browsers: pool("force_custom_plan"), Writers: pool("auto"),
		Lanes: poolSize / 4, name: goose.DialectPostgres,
		migrating: []goose.ProviderOption{goose.WithSessionLocker(locker)},
		types: strings.NewReplacer(append(wordIndexes(postgresWordIndex),
			"AUTOINCREMENT", "GENERATED BY DEFAULT AS IDENTITY", "WITHOUT ROWID", "",
			"INTEGER", "BIGINT", "BLOB", "BYTEA", "TEXT", `TEXT COLLATE "C"`)...),
		placeholder: func(n int) string { return "$" + strconv.Itoa(n) },
	}, err
}

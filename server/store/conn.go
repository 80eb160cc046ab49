package store

import (
	"context"
	"database/sql"
	"errors"

	"halofy-agent/server/admin"
	"halofy-agent/server/store/dialect"
)

// conn runs the statements of one step, in a transaction or outside any.
type conn struct {
	ctx   context.Context
	now   int64
	db    dialect.Querier
	noted *[]auditEntry // nil where nothing can be written
}

func (s *Store) reading(ctx context.Context) conn {
	return conn{ctx: ctx, now: s.now().UnixNano(), db: s.readersFor(ctx)}
}

// readersFor keeps people's long queries apart from devices' short ones.
func (s *Store) readersFor(ctx context.Context) *sql.DB {
	if _, ok := CallerOf(ctx); ok {
		return s.db.Browsers
	}
	return s.db.Readers
}

// writing runs step in a transaction, which is kept only if step returns nil.
func (s *Store) writing(ctx context.Context, step func(conn) error) error {
	tx, err := s.db.Writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // without effect after Commit
	c := conn{ctx, s.now().UnixNano(), tx, new([]auditEntry)}
	if err := step(c); err != nil {
		return err
	}
	if err := s.extendChain(c); err != nil {
		return err
	}
	return tx.Commit()
}

// snapshot runs a step whose reads all see the database as it was at one moment.
func (s *Store) snapshot(ctx context.Context, step func(conn) error) error {
	tx, err := s.db.Browsers.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it has written nothing
	return step(conn{ctx: ctx, now: s.now().UnixNano(), db: tx})
}

func (c conn) exec(query string, args ...any) error {
	_, err := c.db.ExecContext(c.ctx, query, args...)
	return err
}

// affect runs a statement and returns how many rows it changed.
func (c conn) affect(query string, args ...any) (int64, error) {
	result, err := c.db.ExecContext(c.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (c conn) row(query string, args ...any) *sql.Row {
	return c.db.QueryRowContext(c.ctx, query, args...)
}

type scanner = dialect.Scanner

// each calls visit for every row. visit must not query: it holds a connection.
func (c conn) each(visit func(scanner) error, query string, args ...any) error {
	return dialect.Each(c.ctx, c.db, visit, query, args...)
}

// collect returns a visit that appends each row's one column to a list.
func collect[T any](into *[]T) func(scanner) error {
	return func(row scanner) error {
		var value T
		err := row.Scan(&value)
		*into = append(*into, value)
		return err
	}
}

// firstColumn returns the one column of a query's rows.
func firstColumn[T any](c conn, query string, args ...any) (values []T, err error) {
	err = c.each(collect(&values), query, args...)
	return values, err
}

// insert adds rows to a table. visit sees the rows that suffix returns, if any.
func (s *Store) insert(c conn, table string, rows [][]any, suffix string, visit func(scanner) error) error {
	return s.db.Insert(c.ctx, c.db, table, rows, suffix, visit)
}

// ifAbsent turns the absence of a row into a refusal, and passes other errors on.
func ifAbsent(err error, code, format string, args ...any) error {
	if errors.Is(err, sql.ErrNoRows) {
		return admin.Refuse(code, format, args...)
	}
	return err
}

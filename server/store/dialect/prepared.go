package dialect

import (
	"context"
	"database/sql/driver"
)

// maxPrepared is how many statements one connection keeps. Past it, the connection starts afresh.
const maxPrepared = 400

// preparing has SQLite's connections keep their statements, as PostgreSQL's driver does by itself.
// Most take longer to compile than to run. database/sql's own way belongs to the pool, and
// cannot prepare a statement while the only connection is in a transaction.
type preparing struct{ driver.Connector }

// sqliteConn is what database/sql uses of the driver's connection.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type preparedConn struct {
	sqliteConn
	statements map[string]statement
}

func (p preparing) Connect(ctx context.Context) (driver.Conn, error) {
	c, err := p.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &preparedConn{c.(sqliteConn), map[string]statement{}}, nil
}

// prepared relies on a connection running one statement at a time, which PostgreSQL demands anyway.
func (c *preparedConn) prepared(ctx context.Context, query string) (statement, error) {
	if c.statements[query] == nil {
		if len(c.statements) == maxPrepared {
			c.forget()
		}
		compiled, err := c.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		c.statements[query] = compiled.(statement)
	}
	return c.statements[query], nil
}

func (c *preparedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.prepared(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (c *preparedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.prepared(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *preparedConn) forget() {
	for _, s := range c.statements {
		_ = s.Close() // it only repeats the error of its last run
	}
	clear(c.statements)
}

func (c *preparedConn) Close() error {
	c.forget()
	return c.sqliteConn.Close()
}

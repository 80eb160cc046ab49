package fleet

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/server/store"
)

// copied lists the tables that have rows for each person or device, with the SQL for those columns
// of a copy that are neither the original's nor ids. In it, "o" is the original and "#" the copy's number.
func copied() [][]string {
	uid, public := `uid: uid || '.#'`, `public: `+twinOf(`o.public`)
	key := `(SELECT public FROM account_keys WHERE id = (SELECT min(id) FROM first_account_keys WHERE device = o.device))`
	rehash := func(text, word, id, shifted string) string {
		hash := func(id string) string {
			return `(SELECT becomes FROM twins WHERE n = 0 AND was = '` + word + `:' || (` + id + `))`
		}
		return `replace(` + text + `, ` + hash(id) + `, ` + hash(shifted) + `)`
	}
	person, block := `(SELECT person FROM events WHERE id = o.id)`, fmt.Sprint(` / `, blockEvents)
	return [][]string{
		{
			"people", uid, `email: replace(email, '@', '.#@')`,
			`data_key: (SELECT wrapped FROM twins WHERE n = # AND was = o.uid)`,
		},
		{"devices", uid, public},
		{"account_keys", uid, public},
		{"health", `report: replace(replace(report, '@', '.#@'),
			coalesce(` + key + `, '?'), coalesce(` + twinOf(key) + `, '?'))`},
		{"members"},
		{"standings"},
		{"marks"},
		{"subscriptions"},
		{"person_days"},
		{"person_periods"},
		{"sessions"},
		{"conversations"},
		{"events"},
		{"contents"},
		{"usage"},
		{"decisions"},
		{"words", `id: id + {events}`, `terms: ` + rehash(rehash(`terms`, "person", person, person+` + {people}`),
			"block", `o.id`+block, `(o.id + {events})`+block)},
	}
}

func twinOf(key string) string {
	return `(SELECT becomes FROM twins WHERE n = # AND was = ` + key + `)`
}

// numbered returns the table whose ids a column holds, if any.
func numbered(table, column string) string {
	return map[string]string{
		"id": table, "person": "people", "device": "devices", "account_key": "account_keys", "sign_in": "account_keys",
		"session": "sessions", "event": "events", "low": "events", "high": "events",
	}[column]
}

// copier multiplies a database through one connection. After an error it does nothing.
type copier struct {
	ctx      context.Context
	db       *sql.DB
	postgres bool
	last     map[string]int // the highest id of each table, before
	err      error
}

// Multiply makes a seeded fleet some times as large, by copying rows behind the store's back: that
// takes minutes where Seed would take hours. Each copy of a device has its own keys and its own person,
// whose content opens and is found. The audit log no longer verifies, unless WholeAudit is set.
// No server may be running.
func (f *Fleet) Multiply(ctx context.Context, config store.Config, times int) error {
	c := &copier{ctx: ctx, postgres: config.Database != "", last: map[string]int{}}
	if c.postgres {
		c.db, c.err = sql.Open("pgx", config.Database)
	} else {
		c.db, c.err = sql.Open("sqlite", filepath.Join(config.Dir, "halofy.db"))
	}
	if c.err != nil {
		return c.err
	}
	c.db.SetMaxOpenConns(1)
	// The second setting has references go unchecked, as they are on this connection to SQLite.
	c.exec(c.either(`PRAGMA journal_mode = off; PRAGMA synchronous = off; PRAGMA cache_size = -262144`,
		`SET maintenance_work_mem = '512MB'; SET session_replication_role = replica; SET synchronous_commit = off;
		ALTER TABLE words ENABLE ALWAYS TRIGGER words_changed`))
	for table := range strings.FieldsSeq("people devices account_keys subscriptions sessions events decisions audit") {
		var last int
		c.err = cmp.Or(c.err, c.db.QueryRowContext(ctx, `SELECT coalesce(max(id), 0) FROM `+table).Scan(&last))
		c.last[table] = last
	}
	c.twin(f, config.Dir, times)
	// An index is far quicker to build than to keep up.
	indexes := c.pairs(c.either(`SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL`,
		`SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = current_schema()
			AND indexname NOT IN (SELECT conname FROM pg_constraint)`))
	for _, index := range indexes {
		c.exec(`DROP INDEX ` + index[0])
	}
	if f.WholeAudit {
		delete(c.last, "audit")
	} else {
		c.copy("audit", []string{`subject: replace(subject, '@', '.#@')`}, times)
		c.exec(`UPDATE audit_head SET entries = entries * $1`, times)
	}
	for _, table := range copied() {
		c.copy(table[0], table[1:], times)
	}
	c.exec(`DROP TABLE twins`)
	for _, index := range indexes {
		c.exec(index[1])
	}
	c.finish(times)
	return errors.Join(c.err, c.db.Close())
}

func (c *copier) copy(table string, rules []string, times int) {
	c.exec(`CREATE TEMP TABLE first_` + table + ` AS SELECT * FROM ` + table)
	var values []string
	for _, column := range c.pairs(c.either(`SELECT name, '' FROM pragma_table_info('`+table+`')`,
		`SELECT column_name, '' FROM information_schema.columns WHERE table_name = '`+table+`' ORDER BY ordinal_position`)) {
		value := column[0]
		if i := slices.IndexFunc(rules, func(rule string) bool { return strings.HasPrefix(rule, value+": ") }); i >= 0 {
			value = strings.TrimPrefix(rules[i], value+": ")
		} else if ids := numbered(table, value); ids != "" {
			value += ` + {` + ids + `}`
		}
		values = append(values, value)
	}
	for n := 1; n < times; n++ {
		marks := []string{"#", fmt.Sprint(n)}
		for ids, last := range c.last {
			marks = append(marks, "{"+ids+"}", fmt.Sprint(n*last))
		}
		c.exec(`INSERT INTO ` + table + ` SELECT ` + strings.NewReplacer(marks...).Replace(strings.Join(values, ", ")) +
			` FROM first_` + table + ` o`)
	}
}

// finish multiplies what people share, and leaves the database as time would have.
func (c *copier) finish(times int) {
	for table, columns := range map[string]string{
		"team_days":    "input cache_read cache_write output responses unpriced gaps micros picos",
		"model_months": "tokens micros picos", "rule_days": "times",
	} {
		for column := range strings.FieldsSeq(columns) {
			c.exec(fmt.Sprintf(`UPDATE %s SET %s = %[2]s * %d`, table, column, times))
		}
	}
	c.exec(`UPDATE budgets SET micros = micros * $1 WHERE NOT per_member`, times)
	if c.postgres {
		for table, last := range c.last {
			c.exec(`SELECT setval(pg_get_serial_sequence($1, 'id'), $2)`, table, last*times+1)
		}
		c.exec(`VACUUM ANALYZE`)
		c.exec(`CHECKPOINT`)
	}
}

func (c *copier) either(sqlite, postgres string) string {
	if c.postgres {
		return postgres
	}
	return sqlite
}

func (c *copier) exec(query string, args ...any) {
	if c.err == nil {
		if _, err := c.db.ExecContext(c.ctx, query, args...); err != nil {
			c.err = fmt.Errorf("%.200s: %w", query, err)
		}
	}
}

// pairs returns the rows of a query for two columns.
func (c *copier) pairs(query string) (all [][2]string) {
	if c.err != nil {
		return nil
	}
	rows, err := c.db.QueryContext(c.ctx, query)
	if c.err = err; err != nil {
		return nil
	}
	defer rows.Close()
	for c.err == nil && rows.Next() {
		var pair [2]string
		c.err = rows.Scan(&pair[0], &pair[1])
		all = append(all, pair)
	}
	c.err = cmp.Or(c.err, rows.Err())
	return all
}

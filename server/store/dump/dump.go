// Package dump copies a whole database to a stream and back. A backup is a dump that is sealed, and a move from
// SQLite to PostgreSQL is one that goes through a pipe.
//
// A dump is the same for both databases. It is records, each after its length: for every table
// its name and columns, its rows in the order of its key, an empty record, and its Tally.
// A row is its fields, each after its length plus one; null is a length of zero.
package dump

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"halofy-agent/server/store/catalog"
	"halofy-agent/server/store/dialect"
)

// maxRecord is far above the largest row, a policy with its bundle.
const maxRecord = 256 << 20

// Tally is how many rows a table has, and a hash of them that is the same in either database.
type Tally struct {
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
	Hash  string `json:"sha256,omitempty"` // left out of a preview
}

func writeRecord(w io.Writer, record []byte) error {
	_, err := w.Write(binary.AppendUvarint(nil, uint64(len(record))))
	if err == nil && len(record) > 0 {
		_, err = w.Write(record)
	}
	return err
}

// heading names a table and its columns in a dump.
func heading(t *catalog.Table) string { return t.Name + " (" + t.Names() + ")" }

// Count returns what Write would, without the hashes and without reading the rows.
func Count(ctx context.Context, d *dialect.Dialect, q dialect.Querier) (tallies []Tally, err error) {
	tables, err := catalog.Read(ctx, d, q)
	for i := 0; i < len(tables) && err == nil; i++ {
		tallies = append(tallies, Tally{Table: tables[i].Name})
		err = q.QueryRowContext(ctx, `SELECT count(*) FROM `+tables[i].Name).Scan(&tallies[i].Rows)
	}
	return tallies, err
}

// Write writes every table to w.
func Write(ctx context.Context, d *dialect.Dialect, q dialect.Querier, w io.Writer) (tallies []Tally, err error) {
	tables, err := catalog.Read(ctx, d, q)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		if err := writeRecord(w, []byte(heading(t))); err != nil {
			return nil, err
		}
		tally, err := writeTable(ctx, q, t, w)
		if err != nil {
			return nil, fmt.Errorf("reading the table %s: %w", t.Name, err)
		}
		ending, err := json.Marshal(tally)
		if err = errors.Join(err, writeRecord(w, nil), writeRecord(w, ending)); err != nil {
			return nil, err
		}
		tallies = append(tallies, tally)
	}
	return tallies, nil
}

func writeTable(ctx context.Context, q dialect.Querier, t *catalog.Table, w io.Writer) (Tally, error) {
	tally, hash := Tally{Table: t.Name}, sha256.New()
	w = io.MultiWriter(w, hash)
	values, into := make([]any, len(t.Columns)), make([]any, len(t.Columns))
	for i := range into {
		into[i] = &values[i]
	}
	var record []byte
	err := dialect.Each(ctx, q, func(row dialect.Scanner) (err error) {
		if err := row.Scan(into...); err != nil {
			return err
		}
		if record, err = encodeRow(record[:0], values); err != nil {
			return err
		}
		tally.Rows++
		return writeRecord(w, record)
	}, `SELECT `+t.Names()+` FROM `+t.Name+` ORDER BY `+t.Key())
	tally.Hash = hex.EncodeToString(hash.Sum(nil))
	return tally, err
}

func encodeRow(record []byte, values []any) ([]byte, error) {
	for _, value := range values {
		switch v := value.(type) {
		case nil:
			record = append(record, 0)
		case bool:
			record = appendField(record, map[bool]string{false: "0", true: "1"}[v]) // as SQLite has it
		case int64:
			record = appendField(record, strconv.FormatInt(v, 10))
		case string:
			record = appendField(record, v)
		case []byte:
			record = appendField(record, v)
		default:
			return nil, fmt.Errorf("it holds a %T, which the server never stores", v)
		}
	}
	return record, nil
}

func appendField[T string | []byte](record []byte, field T) []byte {
	return append(binary.AppendUvarint(record, uint64(len(field))+1), field...)
}

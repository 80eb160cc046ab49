package store

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// A dump is the same for both databases. It is records, each after its length: for every table
// its name and columns, its rows in the order of its key, an empty record, and its Tally.
// A row is its fields, each after its length plus one; null is a length of zero.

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

func readRecord(r *bufio.Reader) ([]byte, error) {
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	} else if size > maxRecord {
		return nil, errors.New("it has a row of an impossible size")
	}
	record := make([]byte, size)
	_, err = io.ReadFull(r, record)
	return record, err
}

// heading names a table and its columns in a dump.
func (t *table) heading() string { return t.name + " (" + t.all() + ")" }

// dump writes every table to w.
func (d dialect) dump(c conn, w io.Writer) (tallies []Tally, err error) {
	tables, err := d.catalog(c)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		if err := writeRecord(w, []byte(t.heading())); err != nil {
			return nil, err
		}
		tally, err := t.dump(c, w)
		if err != nil {
			return nil, fmt.Errorf("reading the table %s: %w", t.name, err)
		}
		ending, err := json.Marshal(tally)
		if err = errors.Join(err, writeRecord(w, nil), writeRecord(w, ending)); err != nil {
			return nil, err
		}
		tallies = append(tallies, tally)
	}
	return tallies, nil
}

func (t *table) dump(c conn, w io.Writer) (Tally, error) {
	tally, hash := Tally{Table: t.name}, sha256.New()
	w = io.MultiWriter(w, hash)
	values, into := make([]any, len(t.columns)), make([]any, len(t.columns))
	for i := range into {
		into[i] = &values[i]
	}
	var record []byte
	err := c.each(func(row scanner) (err error) {
		if err := row.Scan(into...); err != nil {
			return err
		}
		if record, err = encodeRow(record[:0], values); err != nil {
			return err
		}
		tally.Rows++
		return writeRecord(w, record)
	}, `SELECT `+t.all()+` FROM `+t.name+` ORDER BY `+t.key())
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

func (t *table) decodeRow(record []byte) (values []any, err error) {
	values = make([]any, len(t.columns))
	for i, col := range t.columns {
		size, read := binary.Uvarint(record)
		if read <= 0 || size > uint64(len(record)-read)+1 {
			return nil, fmt.Errorf("a row of %s is damaged", t.name)
		}
		if record = record[read:]; size == 0 {
			continue
		}
		field := record[:size-1]
		record = record[size-1:]
		switch col.kind {
		case "INTEGER":
			values[i], err = strconv.ParseInt(string(field), 10, 64)
		case "BOOLEAN":
			values[i], err = strconv.ParseBool(string(field))
		case "TEXT":
			values[i] = string(field)
		default:
			values[i] = field
		}
		if err != nil {
			return nil, fmt.Errorf("the column %s of %s: %w", col.name, t.name, err)
		}
	}
	return values, nil
}

// readDump checks each table of a dump against its tally. open is given each
// heading, and returns what to do with the table's rows, which end with nil.
func readDump(from io.Reader, open func(heading string) (func(row []byte) error, error)) (tallies []Tally, err error) {
	for r := bufio.NewReader(from); ; {
		heading, err := readRecord(r)
		if errors.Is(err, io.EOF) {
			return tallies, nil
		} else if err != nil {
			return nil, err
		}
		visit, err := open(string(heading))
		if err != nil {
			return nil, err
		}
		tally, err := readTable(r, visit)
		if err != nil {
			return nil, err
		}
		tallies = append(tallies, tally)
	}
}

func readTable(r *bufio.Reader, visit func([]byte) error) (tally Tally, err error) {
	rows, hash := int64(0), sha256.New()
	for ; ; rows++ {
		record, err := readRecord(r)
		if err == nil && len(record) == 0 {
			break
		} else if err == nil {
			err = errors.Join(writeRecord(hash, record), visit(record))
		}
		if err != nil {
			return tally, err
		}
	}
	ending, err := readRecord(r)
	if err != nil {
		return tally, err
	}
	if json.Unmarshal(ending, &tally) != nil || tally.Rows != rows || tally.Hash != hex.EncodeToString(hash.Sum(nil)) {
		return tally, fmt.Errorf("the table %s is not as it was written", tally.Table)
	}
	return tally, visit(nil)
}

package dump

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"halofy-agent/server/store/catalog"
)

// A row of a backup that is read is written again as the same values.
func FuzzRow(f *testing.F) {
	table := new(catalog.Table)
	table.Columns = []catalog.Column{{Kind: "INTEGER"}, {Kind: "BOOLEAN"}, {Kind: "TEXT"}, {Kind: "BLOB"}}
	for _, values := range [][]any{{int64(-1 << 63), true, "é", []byte{0}}, {nil, nil, "", []byte{}}} {
		record, _ := encodeRow(nil, values)
		f.Add(record)
	}
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, record []byte) {
		values, err := decodeRow(table, record)
		if err != nil {
			return
		}
		written, err := encodeRow(nil, values)
		again, unreadable := decodeRow(table, written)
		if err != nil || unreadable != nil || !reflect.DeepEqual(again, values) {
			t.Fatalf("%#v became %#v: %v, %v", values, again, err, unreadable)
		}
	})
}

// A table passes only with the rows that its tally was made of.
func FuzzCheck(f *testing.F) {
	const rows = "\x03\x02a\x00\x01\x00"
	tally := fmt.Sprintf(`{"table":"t","rows":2,"sha256":"%x"}`, sha256.Sum256([]byte(rows)))
	whole := "\x05t (a)" + rows + "\x00" + string(binary.AppendUvarint(nil, uint64(len(tally)))) + tally
	if tallies, err := Check(strings.NewReader(whole)); err != nil || len(tallies) != 1 {
		f.Fatal(tallies, err)
	}
	f.Add([]byte(whole))
	f.Add([]byte(whole[:8]))
	f.Add([]byte("\x05"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var taken bytes.Buffer
		tallies, err := read(bytes.NewReader(data), func(string) (func([]byte) error, error) {
			taken.Reset()
			return func(row []byte) error {
				if row == nil {
					return nil
				}
				return writeRecord(&taken, row)
			}, nil
		})
		if err == nil && len(data) > 0 &&
			(len(tallies) == 0 || tallies[len(tallies)-1].Hash != fmt.Sprintf("%x", sha256.Sum256(taken.Bytes()))) {
			t.Fatalf("it passes with %q, as %+v", taken.Bytes(), tallies)
		}
	})
}

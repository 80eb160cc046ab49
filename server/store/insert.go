package store

import (
	"math/bits"
	"slices"
	"strings"
)

// insertRows is the most rows that one statement inserts, which saves most round trips.
const insertRows = 64

// insert adds rows to a table. visit sees the rows that suffix returns, if any.
func (d dialect) insert(c conn, table string, rows [][]any, suffix string, visit func(scanner) error) error {
	for len(rows) > 0 {
		// Past a handful, only powers of two: each size is another statement to keep prepared.
		size := min(len(rows), insertRows)
		if size > 8 {
			size = 1 << (bits.Len(uint(size)) - 1)
		}
		chunk := rows[:size]
		rows = rows[size:]
		var query strings.Builder
		query.WriteString("INSERT INTO " + table + " VALUES ")
		args := slices.Concat(chunk...)
		for i := range args {
			switch {
			case i == 0:
				query.WriteString("(")
			case i%len(chunk[0]) == 0:
				query.WriteString("),(")
			default:
				query.WriteString(",")
			}
			query.WriteString(d.placeholder(i + 1))
		}
		query.WriteString(") " + suffix)
		if err := c.each(visit, query.String(), args...); err != nil {
			return err
		}
	}
	return nil
}

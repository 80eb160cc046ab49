package store

import (
	"slices"
	"strings"
)

// insertRows is how many rows one statement inserts. It saves most round trips,
// and keeps down the number of distinct statements that PostgreSQL prepares.
const insertRows = 50

// insert adds rows to a table. visit sees the rows that suffix returns, if any.
func (d dialect) insert(c conn, table string, rows [][]any, suffix string, visit func(scanner) error) error {
	for chunk := range slices.Chunk(rows, insertRows) {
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

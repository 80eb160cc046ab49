package store

import (
	"math"
	"strconv"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Paging selects a page of a list.
type Paging struct {
	After string // the Next of the page before
	Limit int    // 0 for admin.MaxPage
}

func (p Paging) limit() int {
	if p.Limit <= 0 {
		return admin.MaxPage
	}
	return min(p.Limit, admin.MaxPage)
}

// afterID reads a cursor that is a row's id. The first page starts at first.
func (p Paging) afterID(first int64) (int64, error) {
	if p.After == "" {
		return first, nil
	}
	id, err := strconv.ParseInt(p.After, 10, 64)
	if err != nil {
		return 0, badCursor()
	}
	return id, nil
}

func badCursor() error {
	return admin.Refuse(protocol.InvalidRequest, `"after" is not the "next" of an earlier page; start again without it`)
}

// list runs a query that is ordered by its cursor, and returns up to limit rows.
func list[T any](c conn, limit int, scan func(scanner, *T) (cursor string, err error), query string, args ...any,
) (admin.Page[T], error) {
	page := admin.Page[T]{Items: []T{}}
	var last string
	err := c.each(func(row scanner) (err error) {
		if len(page.Items) == limit {
			page.Next = last
			return nil
		}
		var item T
		last, err = scan(row, &item)
		page.Items = append(page.Items, item)
		return err
	}, query+" LIMIT "+strconv.Itoa(limit+1), args...)
	return page, err
}

// listByID is list for a query whose cursor is a row's id, which it takes as $1.
func listByID[T any](c conn, p Paging, scan func(scanner, *T) (string, error), query string) (admin.Page[T], error) {
	after, err := p.afterID(0)
	if err != nil {
		return admin.Page[T]{}, err
	}
	return list(c, p.limit(), scan, query, after)
}

// listWhere is list for a query with conditions, whose cursor is the row's id in a column.
func listWhere[T any](c conn, p Paging, scan func(scanner, *T) (string, error), query string, w conditions, id string,
) (admin.Page[T], error) {
	after, err := p.afterID(0)
	if err != nil {
		return admin.Page[T]{}, err
	}
	w.add(id+` > ?`, after)
	return list(c, p.limit(), scan, query+w.where()+` ORDER BY `+id, w.args...)
}

// listNewest is listWhere from the newest row back.
func listNewest[T any](c conn, p Paging, scan func(scanner, *T) (string, error), query string, w conditions, id string,
) (admin.Page[T], error) {
	below, err := p.afterID(math.MaxInt64)
	if err != nil {
		return admin.Page[T]{}, err
	}
	w.add(id+` < ?`, below)
	return list(c, p.limit(), scan, query+w.where()+` ORDER BY `+id+` DESC`, w.args...)
}

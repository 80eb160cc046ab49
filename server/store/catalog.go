package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// catalog is the database's tables, each after those that it references.
//
// Backups, erasure and retention read it, and so cover a new table with no word from its author:
//   - A row belongs to a person through an integer column "person", or a reference to
//     people or to another such row, unless that reference is ON DELETE SET NULL.
//   - A row with the columns "born" and "disclosure" is content, which retention deletes.
//   - A table with "_index" in its name is filled by triggers, and is left to them.
type catalog []*table

type table struct {
	name    string
	columns []column
}

type column struct {
	name, kind string
	key        bool
	references string
	onDelete   string
}

// What deleting a row does to those that reference it.
const (
	cascades = "c"
	setsNull = "n"
)

func (d dialect) catalog(c conn) (catalog, error) {
	var found, ordered catalog
	if err := c.each(func(row scanner) error {
		var name string
		var col column
		err := row.Scan(&name, &col.name, &col.kind, &col.key, &col.references, &col.onDelete)
		if strings.Contains(name, "_index") || name == goose.DefaultTablename {
			return err
		}
		if found.table(name) == nil {
			found = append(found, &table{name: name})
		}
		t := found.table(name)
		t.columns = append(t.columns, col)
		return err
	}, d.selectColumns()); err != nil {
		return nil, err
	}
	if i := slices.Index(found, found.table("people")); i >= 0 { // first, since some rows name it with no reference
		ordered, found = catalog{found[i]}, slices.Delete(slices.Clone(found), i, i+1)
	}
	for len(found) > 0 {
		next := slices.IndexFunc(found, func(t *table) bool {
			return !slices.ContainsFunc(t.columns, func(col column) bool {
				return col.references != t.name && found.table(col.references) != nil
			})
		})
		if next < 0 {
			return nil, fmt.Errorf("the references of table %s form a circle; is this Halofy's database?", found[0].name)
		}
		ordered, found = append(ordered, found[next]), slices.Delete(found, next, next+1)
	}
	return ordered, nil
}

func (k catalog) table(name string) *table {
	if i := slices.IndexFunc(k, func(t *table) bool { return t.name == name }); i >= 0 {
		return k[i]
	}
	return nil
}

// names returns the columns that pass a test, as a list in SQL.
func (t *table) names(pass func(column) bool) string {
	var names []string
	for _, col := range t.columns {
		if pass(col) {
			names = append(names, col.name)
		}
	}
	return strings.Join(names, ", ")
}

func (t *table) all() string { return t.names(func(column) bool { return true }) }

// key returns the columns that tell t's rows apart.
func (t *table) key() string {
	if key := t.names(func(col column) bool { return col.key }); key != "" {
		return key
	}
	return t.all()
}

func (t *table) has(name string) bool {
	return slices.ContainsFunc(t.columns, func(col column) bool { return col.name == name })
}

func (t *table) isContent() bool { return t.has("born") && t.has("disclosure") }

// namesPerson reports whether a column of t holds the id of the person whom the row belongs to.
func (t *table) namesPerson(col column) bool {
	return col.onDelete != setsNull &&
		(col.references == "people" || col.name == "person" && col.kind == "INTEGER" || t.name == "people" && col.key)
}

// parent returns the other table that a row goes with, through a column, or nil.
func (k catalog) parent(t *table, col column) *table {
	if col.references == t.name || col.onDelete == setsNull {
		return nil
	}
	return k.table(col.references)
}

// ties returns a condition for each way in which a row of t can belong to the person $1.
func (k catalog) ties(t *table) (ties []string) {
	for _, col := range t.columns {
		if t.namesPerson(col) {
			ties = append(ties, col.name+` = $1`)
		} else if t.name == "budgets" && col.name == "scope" {
			ties = append(ties, `scope IN (SELECT email FROM people WHERE id = $1)`)
		} else if parent := k.parent(t, col); parent != nil {
			for _, tie := range k.ties(parent) {
				ties = append(ties, col.name+` IN (SELECT `+parent.key()+` FROM `+parent.name+` WHERE `+tie+`)`)
			}
		}
	}
	return ties
}

// owner returns the SQL for the id of the person whom a row of t belongs to. It is empty if there is none.
func (k catalog) owner(t *table) string {
	if i := slices.IndexFunc(t.columns, t.namesPerson); i >= 0 {
		return t.name + "." + t.columns[i].name
	}
	for _, col := range t.columns {
		if p := k.parent(t, col); p != nil && k.owner(p) != "" {
			return fmt.Sprintf(`(SELECT %s FROM %s WHERE %[2]s.%s = %s.%s)`, k.owner(p), p.name, p.key(), t.name, col.name)
		}
	}
	return ""
}

package edit

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"halofy-agent/hosts/edit/syntax"
)

// Tree is what a settings file means.
type Tree map[string]any

// Get follows keys (strings) and positions (ints) to a value, and is nil if there is none.
func (t Tree) Get(steps ...any) any {
	value, _ := get(map[string]any(t), steps)
	return value
}

// Len returns the length of the list that the steps lead to, and 0 for anything else.
func (t Tree) Len(steps ...any) int {
	list, _ := t.Get(steps...).([]any)
	return len(list)
}

func get(value any, at syntax.Path) (any, bool) {
	for _, step := range at {
		found := false
		switch step := step.(type) {
		case string:
			table, _ := value.(map[string]any)
			value, found = table[step]
		case int:
			list, _ := value.([]any)
			if found = step < len(list); found {
				value = list[step]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// absent is the value that put takes to delete one.
type absent struct{}

// put returns a copy of parent with value at the path. The position after a list's last appends.
func put(parent any, at syntax.Path, value any) any {
	if len(at) == 0 {
		return value
	}
	child, _ := get(parent, at[:1])
	child = put(child, at[1:], value)
	var children []any
	if _, deleted := child.(absent); !deleted {
		children = []any{child}
	}
	if i, ok := at[0].(int); ok {
		list, _ := parent.([]any)
		return slices.Concat(list[:i], children, list[min(i+1, len(list)):])
	}
	table, _ := parent.(map[string]any)
	next := map[string]any{}
	maps.Copy(next, table)
	delete(next, at[0].(string))
	for _, child := range children {
		next[at[0].(string)] = child
	}
	return next
}

// pruned drops keys whose values are empty tables and lists, which come and go
// with their contents in TOML, and turn into null in YAML.
func pruned(value any) (kept any, empty bool) {
	switch value := value.(type) {
	case map[string]any:
		table := map[string]any{}
		for key, child := range value {
			if child, empty := pruned(child); !empty {
				table[key] = child
			}
		}
		return table, len(table) == 0
	case []any:
		list := make([]any, len(value))
		for i, child := range value {
			list[i], _ = pruned(child)
		}
		return list, len(list) == 0
	}
	return value, value == nil
}

// fingerprint is equal for files that mean the same.
func fingerprint(settings map[string]any) string {
	kept, _ := pruned(settings)
	return digest(kept)
}

// digest is equal for equal values, whichever format and Go types they come in.
// The ledger stores it, so it must never change.
func digest(value any) string {
	hash := sha256.New()
	spell(hash, value)
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

func spell(w io.Writer, value any) {
	switch value := value.(type) {
	case map[string]any:
		fmt.Fprintf(w, "{%d ", len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			spell(w, key)
			spell(w, value[key])
		}
	case []any:
		fmt.Fprintf(w, "[%d ", len(value))
		for _, child := range value {
			spell(w, child)
		}
	case string:
		fmt.Fprintf(w, "\"%d %s", len(value), value)
	case float64: // every JSON number, so a whole one has to read like an integer
		fmt.Fprintf(w, "=%s ", strconv.FormatFloat(value, 'f', -1, 64))
	default:
		fmt.Fprintf(w, "=%v ", value)
	}
}

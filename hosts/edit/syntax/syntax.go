// Package syntax changes one value in the text of a settings file, and leaves every other byte as it is.
//
// The libraries that read JSON, TOML and YAML cannot print a file back as its author laid it out. So they only decode
// here: a scanner for each format finds where the values lie (span.go), and a change is a splice at such a place.
//
// A splice can go wrong on text that is written in an unusual way. The caller therefore decodes every result, and
// keeps it only if it means what was asked for. This package knows nothing of files, owners or the ledger.
package syntax

import (
	"fmt"
	"slices"
)

// Syntax splices the text of one format. Its methods other than Decode are given only text that decodes.
type Syntax interface {
	// Decode returns the settings in text. Its errors quote nothing, as settings hold secrets.
	Decode(text string) (map[string]any, error)
	// Insert adds a key that is absent or, with element, appends to the list at it.
	Insert(text string, key []string, value any, element bool) (string, []Scaffold)
	// Remove deletes a value; with tight, also the line break before it.
	Remove(text string, at Path, tight bool) string
	// Dismantle takes a scaffold away if it is empty, and says whether it still stands.
	Dismantle(text string, s Scaffold) (string, bool)

	// outline tells where the values lie.
	outline(text string) *span
	render(value any, look layout) string
}

// Path leads to a value. Each step is a key (string) or a position in a list (int).
type Path []any

// PathOf returns the path to a key, and from there along more steps.
func PathOf(key []string, more ...any) Path {
	var p Path
	for _, name := range key {
		p = append(p, name)
	}
	return append(p, more...)
}

func (p Path) startsWith(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Scaffold is what had to be added around our entries: the table or list at
// Key or, with Pad, only that white space before its closing bracket. In YAML,
// Pad is the text that stood for the value at Key while it was empty.
type Scaffold struct {
	Key []string `json:"key"`
	Pad string   `json:"pad,omitempty"`
}

// Equal reports whether two scaffolds are the same.
func (s Scaffold) Equal(other Scaffold) bool {
	return s.Pad == other.Pad && slices.Equal(s.Key, other.Key)
}

// badLine is the error for text that does not parse.
type badLine int

func (n badLine) Error() string { return fmt.Sprintf("the fault is in line %d", int(n)) }

// Package edit keeps our entries in other programs' files, and takes them out again.
//
// A caller states what one owner, such as the hooks of one profile, should have
// in which files. Ledger.Apply makes it so, and whatever that owner had before
// and no longer names goes away. It promises:
//
//   - Only our entries change. Text is spliced, never parsed and printed again, so
//     comments, line ends and a byte-order mark stay; so do mode, owner and
//     extended attributes.
//   - Each splice is parsed and compared with what it should mean before anything
//     is written, and a file is replaced in one step, unless its program wrote it
//     meanwhile (see swap.go). A file that does not parse is left alone.
//   - Removal is the exact inverse of insertion. The ledger therefore holds no copy
//     of a file: only keys, digests, and the values that had to be overridden.
//   - The ledger is written before the file, so a crash forgets nothing. If it is
//     lost all the same, entries are recognized by their marks and adopted.
//   - A file with a person's prose in it is copied to Ledger.Backups before it changes,
//     or to Ledger.Edits if the change undoes what they wrote.
//
// Start with apply.go, then reconcile.go. Package syntax does the splicing, for each format.
package edit

// Format is how a file is written.
type Format string

// The formats.
const (
	JSON  Format = "json"
	JSONC Format = "jsonc" // JSON with comments and trailing commas
	JSON5 Format = "json5"
	TOML  Format = "toml"
	YAML  Format = "yaml"
	Whole Format = "whole" // a file that is ours alone, such as a drop-in or a plugin
	// Exact is a file that is ours alone while it is as we wrote it. An edit is an Obstacle, and is not repaired.
	Exact Format = "exact"
	// Section is a person's Markdown, with our Content between two marked lines. An edit there is an Obstacle too.
	Section Format = "section"
)

// File is what one owner wants of one file.
type File struct {
	Path   string
	Format Format
	// Shared means that every account has to be able to read the file.
	Shared bool
	// Entries are what a file of settings should hold.
	Entries []Entry

	// Content is all of a Whole or Exact file, or the text of a Section.
	Content string
	// Mark is text by which to know an earlier Whole or Exact file of ours without the ledger.
	Mark string
	// Adopt says that an Exact file found at Path is ours, even if the ledger does not know it.
	Adopt bool
	// Executable makes a Whole or Exact file one that can be run.
	Executable bool
	// Within is a folder that Path may not leave: neither it nor anything on the way down may be a link.
	Within string
}

// Entry is one value of ours in a file.
type Entry struct {
	Key []string
	// Value is made of map[string]any, []any, strings, integers and booleans.
	Value any
	// List, if set, makes Value one element of the list at Key; a new one goes last.
	// Several entries may share a list. A plain value, such as a name, needs only &List{}.
	List *List
	// Adopt says that a value found at Key is ours even if the ledger does not know
	// the file. Otherwise it is someone else's, and is restored on removal. The same
	// goes for a plain value found in a list.
	Adopt bool
	// IfAbsent leaves any value that Key has, such as the version of a file's format.
	// If we added it and the file has changed since, it stays: those settings may need it.
	IfAbsent bool
	// KnownBy names the fields by which a table at Key is ours. Its other fields may be
	// changed and added to; they are left as they are, and go when the table goes.
	KnownBy []string
}

// List says how to tell our element from the others in a list.
type List struct {
	// Inner, if set, is the key under which each element has a list of items. Our
	// element has one item; those that someone adds beside it are kept.
	Inner string `json:"inner,omitempty"`
	// An item, or without Inner an element, is ours if it is one that we wrote, or
	// if its Field, or with no Field the plain value itself, matches the regular
	// expression Mark.
	Field string `json:"field,omitempty"`
	Mark  string `json:"mark,omitempty"`
	// Vacancy, if set, takes the place of our element where removing it would move
	// later ones. It is for programs that refer to elements by position.
	Vacancy any `json:"vacancy,omitempty"`
}

// Obstacle is the error for a file that a person has to put right.
type Obstacle struct {
	Cause  string
	Remedy string
}

func (o *Obstacle) Error() string { return o.Cause + " " + o.Remedy }

package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// syntax splices the text of one format. Its methods other than decode are
// given only text that decodes, and the document checks what they return.
type syntax interface {
	decode(text string) (Tree, error)
	// outline tells where the values lie.
	outline(text string) *span
	render(value any, look layout) string
	// insert adds a key that is absent or, with element, appends to the list at it.
	insert(text string, key []string, value any, element bool) (string, []scaffold)
	// remove deletes a value; with tight, also the line break before it.
	remove(text string, at path, tight bool) string
	// dismantle takes a scaffold away if it is empty, and says whether it still stands.
	dismantle(text string, s scaffold) (string, bool)
}

// scaffold is what had to be added around our entries: the table or list at
// Key or, with Pad, only that white space before its closing bracket. In YAML,
// Pad is the text that stood for the value at Key while it was empty.
type scaffold struct {
	Key []string `json:"key"`
	Pad string   `json:"pad,omitempty"`
}

func (s scaffold) equal(other scaffold) bool {
	return s.Pad == other.Pad && slices.Equal(s.Key, other.Key)
}

// badLine is the error for text that does not parse. It quotes nothing, as settings hold secrets.
type badLine int

func (n badLine) Error() string { return fmt.Sprintf("the fault is in line %d", int(n)) }

const byteOrderMark = "\ufeff"

// document is a settings file being edited in memory.
type document struct {
	syntax    syntax
	name      string
	bom, text string
	tree      Tree
	scaffolds []scaffold
}

func parse(name string, format Format, text string) (*document, error) {
	d := &document{name: name, text: strings.TrimPrefix(text, byteOrderMark)}
	d.bom = text[:len(text)-len(d.text)]
	switch format {
	case JSON, JSONC:
		d.syntax = jsonSyntax{comments: format == JSONC}
	case JSON5:
		d.syntax = json5Syntax{}
	case YAML:
		d.syntax = yamlSyntax{}
	case TOML:
		d.syntax = tomlSyntax{}
	default:
		return nil, fmt.Errorf("%s has the format %q, which this version cannot edit; upgrade halofy-agent", name, format)
	}
	var err error
	if d.tree, err = d.syntax.decode(d.text); err != nil {
		remedy := "Correct the file, and save it as UTF-8"
		if format == JSON {
			remedy += " with no comments or trailing commas"
		}
		return nil, &Obstacle{
			Cause:  fmt.Sprintf("%s is not valid %s: %v.", name, strings.ToUpper(string(format)), err),
			Remedy: remedy + ". It was left as it is.",
		}
	}
	return d, nil
}

func (d *document) get(at path) (any, bool) { return get(map[string]any(d.tree), at) }

const unsafeToEdit = "is written in a way that cannot be edited safely"

// accept takes text as the document if it differs from it only by value at the path.
func (d *document) accept(text string, at path, value any) error {
	tree, err := d.syntax.decode(text)
	want, _ := put(map[string]any(d.tree), at, value).(map[string]any)
	if err == nil && fingerprint(tree) == fingerprint(want) {
		d.text, d.tree = text, tree
		return nil
	}
	if _, yaml := d.syntax.(yamlSyntax); yaml && !strings.HasSuffix(d.text, "\n") {
		return &Obstacle{
			Cause:  d.name + " does not end with a line break, and adding to it could change its last setting.",
			Remedy: "Add a line break at its end. The file was left as it is.",
		}
	}
	return d.misfit(at, unsafeToEdit)
}

func (d *document) misfit(at path, how string) error {
	steps := make([]string, len(at))
	for i, step := range at {
		steps[i] = fmt.Sprint(step)
	}
	return &Obstacle{
		Cause:  fmt.Sprintf("In %s, %s %s.", d.name, strings.Join(steps, "."), how),
		Remedy: "Correct or remove that setting. The file was left as it is.",
	}
}

func (d *document) insert(key []string, value any, element bool) error {
	at := pathOf(key)
	_, lenient := d.syntax.(yamlSyntax) // where a key with nothing under it is null
	for n := 1; n < len(at); n++ {
		parent, found := d.get(at[:n])
		if _, ok := parent.(map[string]any); found && !ok && (parent != nil || !lenient) {
			return d.misfit(at[:n], "is not a table of settings")
		}
	}
	if element {
		old, found := d.get(at)
		list, ok := old.([]any)
		if found && !ok && (old != nil || !lenient) {
			return d.misfit(at, "is not a list")
		}
		at = append(at, len(list))
	}
	text, built := d.syntax.insert(d.text, key, value, element)
	d.scaffolds = union(d.scaffolds, built, scaffold.equal)
	return d.accept(text, at, value)
}

// errScattered is for a value that is no single stretch of text, such as a TOML table with a header.
var errScattered = errors.New("the value has a section of its own")

// replace overwrites a value where it stands, and returns the text that it had.
func (d *document) replace(at path, value any) (string, error) {
	s := d.syntax.outline(d.text).find(at)
	if s == nil {
		return "", errScattered
	}
	from, lead := s.slot(d.text)
	was := d.text[from:s.end]
	look := layoutAt(d.text, s.start, strings.Contains(was, "\n"))
	return was, d.accept(splice(d.text, from, s.end, lead+d.syntax.render(value, look)), at, value)
}

// restore puts back text that replace returned.
func (d *document) restore(at path, was string) error {
	s := d.syntax.outline(d.text).find(at)
	if s == nil {
		return d.misfit(at, "cannot be given its earlier value")
	}
	from, _ := s.slot(d.text)
	text := splice(d.text, from, s.end, was)
	tree, _ := d.syntax.decode(text) // accept reports a failure
	return d.accept(text, at, tree.Get(at...))
}

func (d *document) remove(at path) error {
	if d.accept(d.syntax.remove(d.text, at, true), at, absent{}) == nil {
		return nil
	}
	// The line break ended a comment, which would now swallow what followed the value.
	return d.accept(d.syntax.remove(d.text, at, false), at, absent{})
}

// tidy takes away the scaffolds that hold nothing, innermost first.
func (d *document) tidy() {
	slices.SortStableFunc(d.scaffolds, func(a, b scaffold) int { return len(b.Key) - len(a.Key) })
	d.scaffolds = slices.DeleteFunc(d.scaffolds, func(s scaffold) bool {
		text, stands := d.syntax.dismantle(d.text, s)
		if text != d.text && d.accept(text, nil, map[string]any(d.tree)) != nil {
			return false
		}
		return !stands
	})
}

// union returns a new slice with all of a, and what b adds to it.
func union[T any](a, b []T, equal func(T, T) bool) []T {
	all := slices.Clone(a)
	for _, x := range b {
		if !slices.ContainsFunc(all, func(y T) bool { return equal(x, y) }) {
			all = append(all, x)
		}
	}
	return all
}

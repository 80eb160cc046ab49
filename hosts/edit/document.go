package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/hosts/edit/syntax"
)

const byteOrderMark = "\ufeff"

// document is a settings file being edited in memory.
type document struct {
	syntax    syntax.Syntax
	name      string
	bom, text string
	tree      Tree
	scaffolds []syntax.Scaffold
}

func parse(name string, format Format, text string) (*document, error) {
	d := &document{name: name, text: strings.TrimPrefix(text, byteOrderMark)}
	d.bom = text[:len(text)-len(d.text)]
	switch format {
	case JSON, JSONC:
		d.syntax = syntax.JSON{Comments: format == JSONC}
	case JSON5:
		d.syntax = syntax.JSON5{}
	case YAML:
		d.syntax = syntax.YAML{}
	case TOML:
		d.syntax = syntax.TOML{}
	default:
		return nil, fmt.Errorf("%s has the format %q, which this version cannot edit; upgrade halofy-agent", name, format)
	}
	err := checkBreadth(name, format, text)
	if err != nil {
		return nil, err
	}
	if d.tree, err = d.syntax.Decode(d.text); err != nil {
		remedy := "Correct the file, and save it as UTF-8"
		if format == JSON {
			remedy += " with no comments or trailing commas"
		}
		return nil, &Obstacle{
			Cause:  fmt.Sprintf("%s is not valid %s: %v.", name, strings.ToUpper(string(format)), err),
			Remedy: remedy + ". It was left as it is.",
		}
	}
	return d, checkDepth(name, d.tree)
}

func (d *document) get(at syntax.Path) (any, bool) { return get(map[string]any(d.tree), at) }

const unsafeToEdit = "is written in a way that cannot be edited safely"

// accept takes text as the document if it differs from it only by value at the path.
func (d *document) accept(text string, at syntax.Path, value any) error {
	tree, err := d.syntax.Decode(text)
	want, _ := put(map[string]any(d.tree), at, value).(map[string]any)
	if err == nil && fingerprint(tree) == fingerprint(want) {
		d.text, d.tree = text, tree
		return nil
	}
	if _, yaml := d.syntax.(syntax.YAML); yaml && !strings.HasSuffix(d.text, "\n") {
		return &Obstacle{
			Cause:  d.name + " does not end with a line break, and adding to it could change its last setting.",
			Remedy: "Add a line break at its end. The file was left as it is.",
		}
	}
	return d.misfit(at, unsafeToEdit)
}

func (d *document) misfit(at syntax.Path, how string) error {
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
	at := syntax.PathOf(key)
	_, lenient := d.syntax.(syntax.YAML) // where a key with nothing under it is null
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
	text, built := d.syntax.Insert(d.text, key, value, element)
	d.scaffolds = union(d.scaffolds, built, syntax.Scaffold.Equal)
	return d.accept(text, at, value)
}

// errScattered is for a value that is no single stretch of text, such as a TOML table with a header.
var errScattered = errors.New("the value has a section of its own")

// replace overwrites a value where it stands, and returns the text that it had.
func (d *document) replace(at syntax.Path, value any) (string, error) {
	slot, found := syntax.Find(d.syntax, d.text, at)
	if !found {
		return "", errScattered
	}
	return slot.Text(), d.accept(slot.Put(value), at, value)
}

// restore puts back text that replace returned.
func (d *document) restore(at syntax.Path, was string) error {
	slot, found := syntax.Find(d.syntax, d.text, at)
	if !found {
		return d.misfit(at, "cannot be given its earlier value")
	}
	text := slot.Restore(was)
	tree, _ := d.syntax.Decode(text) // accept reports a failure
	return d.accept(text, at, Tree(tree).Get(at...))
}

func (d *document) remove(at syntax.Path) error {
	if d.accept(d.syntax.Remove(d.text, at, true), at, absent{}) == nil {
		return nil
	}
	// The line break ended a comment, which would now swallow what followed the value.
	return d.accept(d.syntax.Remove(d.text, at, false), at, absent{})
}

// tidy takes away the scaffolds that hold nothing, innermost first.
func (d *document) tidy() {
	slices.SortStableFunc(d.scaffolds, func(a, b syntax.Scaffold) int { return len(b.Key) - len(a.Key) })
	d.scaffolds = slices.DeleteFunc(d.scaffolds, func(s syntax.Scaffold) bool {
		text, stands := d.syntax.Dismantle(d.text, s)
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

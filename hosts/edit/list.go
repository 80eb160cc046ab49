package edit

import (
	"errors"
	"regexp"
	"slices"

	"halofy-agent/hosts/edit/syntax"
)

// listEditor edits our element of one list.
type listEditor struct {
	List
	doc     *document
	key     []string
	mark    *regexp.Regexp
	digests []string // of the items that we wrote
	spared  []string // of those that other entries of the owner want in this list
}

func (d *document) list(key []string, list List, digests ...string) (*listEditor, error) {
	mark, err := regexp.Compile(list.Mark)
	return &listEditor{List: list, doc: d, key: key, mark: mark, digests: digests}, err
}

// spare keeps the editor away from the elements that the other entries want.
func (l *listEditor) spare(own string, entries []Entry) {
	for _, entry := range entries {
		if c := entry.claim(""); c.inList(l.key) && c.Digest != own {
			l.spared = append(l.spared, c.Digest)
		}
	}
}

// items returns what an element consists of.
func (l List) items(element any) []any {
	if l.Inner == "" {
		return []any{element}
	}
	inner, _ := get(element, syntax.Path{l.Inner})
	items, _ := inner.([]any)
	return items
}

func (l *listEditor) elements() []any {
	elements, _ := l.doc.tree.Get(syntax.PathOf(l.key)...).([]any)
	return elements
}

// ours returns the positions of our items in an element, and whether it has no others.
func (l *listEditor) ours(element any) (positions []int, alone bool) {
	items := l.items(element)
	for i, item := range items {
		field, _ := get(item, syntax.Path{l.Field})
		if l.Field == "" {
			field = item
		}
		text, _ := field.(string)
		sum := digest(item)
		known := l.Mark != "" && l.mark.MatchString(text) || slices.Contains(l.digests, sum)
		if known && !slices.Contains(l.spared, sum) {
			positions = append(positions, i)
		}
	}
	return positions, len(positions) > 0 && len(positions) == len(items)
}

// present says whether any element holds an item of ours.
func (l *listEditor) present() bool {
	return slices.ContainsFunc(l.elements(), func(element any) bool {
		positions, _ := l.ours(element)
		return len(positions) > 0
	})
}

// locate finds the element that is want, apart from items that others added to it.
func (l *listEditor) locate(want any) (element, item int, found bool) {
	for i, element := range l.elements() {
		positions, _ := l.ours(element)
		if len(positions) != 1 {
			continue
		}
		if l.Inner != "" {
			element = put(element, syntax.Path{l.Inner}, []any{l.items(element)[positions[0]]})
		}
		if digest(element) == digest(want) {
			return i, positions[0], true
		}
	}
	return -1, 0, false
}

// ensure leaves want as the only element of ours, in the place of an earlier one if it can.
func (l *listEditor) ensure(want any) error {
	keep, _, found := l.locate(want)
	for i, element := range l.elements() {
		if _, alone := l.ours(element); alone && !found {
			_, err := l.doc.replace(syntax.PathOf(l.key, i), want)
			if found = err == nil; found {
				keep = i
			} else if !errors.Is(err, errScattered) {
				return err
			}
		}
	}
	if err := l.evict(keep); err != nil || found {
		return err
	}
	return l.doc.insert(l.key, want, true)
}

// evict removes what is ours from every element but the one at keep.
func (l *listEditor) evict(keep int) error {
	var errs []error
	for i, element := range slices.Backward(l.elements()) {
		positions, alone := l.ours(element)
		switch {
		case i == keep:
		case alone && l.Vacancy != nil && i < len(l.elements())-1:
			_, err := l.doc.replace(syntax.PathOf(l.key, i), l.Vacancy)
			errs = append(errs, err)
		case alone:
			errs = append(errs, l.doc.remove(syntax.PathOf(l.key, i)))
		default:
			for _, position := range slices.Backward(positions) {
				errs = append(errs, l.doc.remove(syntax.PathOf(l.key, i, l.Inner, position)))
			}
		}
	}
	return errors.Join(errs...)
}

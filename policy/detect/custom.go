package detect

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// Patterns is an administrator's own kinds of finding. Nil has none.
type Patterns struct{ list []*custom }

type custom struct {
	kind   string
	regexp *regexp.Regexp
}

// Compile reads regular expressions, by the name of the kind that each finds.
func Compile(table map[string]string) (*Patterns, error) {
	var own *Patterns
	var problems []error
	for _, kind := range slices.Sorted(maps.Keys(table)) {
		re, err := regexp.Compile(table[kind])
		if err != nil {
			problems = append(problems, fmt.Errorf("the pattern %q: %w", kind, err))
			continue
		}
		own = own.And(&Patterns{[]*custom{{kind, re}}})
	}
	return own, errors.Join(problems...)
}

// And returns the patterns of both.
func (p *Patterns) And(other *Patterns) *Patterns {
	switch {
	case p == nil:
		return other
	case other == nil:
		return p
	}
	return &Patterns{slices.Concat(p.list, other.list)}
}

func (f *finder) custom(text string) (found []Finding) {
	if f.own == nil {
		return nil
	}
	for _, c := range f.own.list {
		for _, match := range c.regexp.FindAllStringIndex(text, -1) {
			found = append(found, Finding{Kind: c.kind, Class: Custom, Start: match[0], End: match[1]})
		}
	}
	return found
}

package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// probe is a node of the index: the conditions on one place in the input, by
// number, and the probes of the places below it. A nil probe has none.
type probe struct {
	all []int // here and below

	truthy  []int
	byValue map[ast.String][]int
	byFlag  map[bool][]int
	tests   []numbered

	fields map[string]*probe
	at     map[int]*probe
	each   *probe
}

type numbered struct {
	number int
	condition
}

// add returns the number of a new condition.
func (p *probe) add(c condition) int {
	number := len(p.all)
	p.all = append(p.all, number)
	for _, step := range c.path {
		p = p.below(step)
		p.all = append(p.all, number)
	}
	switch {
	case c.text != nil || c.atMost != "":
		p.tests = append(p.tests, numbered{number, c})
	case len(c.values) == 0:
		p.truthy = append(p.truthy, number)
	}
	for _, value := range c.values {
		if text, isText := value.(ast.String); isText {
			p.byValue = put(p.byValue, text, append(p.byValue[text], number))
		} else {
			flag := value == ast.Boolean(true)
			p.byFlag = put(p.byFlag, flag, append(p.byFlag[flag], number))
		}
	}
	return number
}

func (p *probe) below(step *ast.Term) *probe {
	switch key := step.Value.(type) {
	case ast.String:
		if p.fields[string(key)] == nil {
			p.fields = put(p.fields, string(key), &probe{})
		}
		return p.fields[string(key)]
	case ast.Number:
		if i, whole := key.Int(); whole {
			if p.at[i] == nil {
				p.at = put(p.at, i, &probe{})
			}
			return p.at[i]
		}
	}
	if p.each == nil {
		p.each = &probe{}
	}
	return p.each
}

func put[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}

// met says, by number, which conditions an input meets.
type met []bool

func (m met) set(numbers []int) {
	for _, number := range numbers {
		m[number] = true
	}
}

func (m met) all(numbers []int) bool {
	return !slices.ContainsFunc(numbers, func(number int) bool { return !m[number] })
}

// assume takes all that a probe asks as met, which is never wrong, only slower.
func (m met) assume(p *probe) {
	if p != nil {
		m.set(p.all)
	}
}

func (m met) text(p *probe, text string) {
	if p == nil {
		return
	}
	m.set(p.truthy)
	m.set(p.byValue[ast.String(text)])
	for _, test := range p.tests {
		m[test.number] = m[test.number] || test.text == nil || test.text(text)
	}
}

// other is for any value but a string. A test of another type passes, so that OPA gets to report it.
func (m met) other(p *probe, value ast.Value) {
	flag, isFlag := value.(ast.Boolean)
	if isFlag {
		m.set(p.byFlag[bool(flag)])
	}
	if !isFlag || bool(flag) {
		m.set(p.truthy)
	}
	for _, test := range p.tests {
		m[test.number] = m[test.number] || test.atMost == "" || value.Compare(test.atMost) <= 0
	}
}

// term is for a part of the input that has been built.
func (m met) term(p *probe, term *ast.Term) {
	if p == nil || term == nil {
		return
	}
	if text, isText := term.Value.(ast.String); isText {
		m.text(p, string(text))
		return
	}
	m.other(p, term.Value)
	for name, field := range p.fields {
		m.term(field, term.Get(ast.InternedTerm(name)))
	}
	for i, item := range p.at {
		m.term(item, term.Get(ast.InternedTerm(i)))
	}
	if p.each != nil {
		eachMember(term, func(member *ast.Term) { m.term(p.each, member) })
	}
}

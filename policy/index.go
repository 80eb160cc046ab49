package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// index numbers conditions, and finds all that an input meets in one pass per path.
type index struct {
	probes []*probe
	size   int
	reach  reach // what the probes look at
}

// probe holds the numbers of the conditions on one path.
type probe struct {
	path    ast.Ref
	byValue map[ast.Value][]int
	truthy  []int
	tests   []numbered
}

type numbered struct {
	number int
	holds  func(ast.Value) bool
}

// add returns the number of a new condition.
func (x *index) add(c condition) int {
	at := slices.IndexFunc(x.probes, func(p *probe) bool { return p.path.Equal(c.path) })
	if at < 0 {
		at = len(x.probes)
		x.reach.add(c.path)
		x.probes = append(x.probes, &probe{path: c.path, byValue: map[ast.Value][]int{}})
	}
	p, number := x.probes[at], x.size
	x.size++
	if c.test != nil {
		p.tests = append(p.tests, numbered{number, c.test})
	} else if len(c.values) == 0 {
		p.truthy = append(p.truthy, number)
	}
	for _, value := range c.values {
		p.byValue[value] = append(p.byValue[value], number)
	}
	return number
}

// met reports, by number, which conditions the input meets.
func (x *index) met(input *ast.Term) []bool {
	met := make([]bool, x.size)
	for _, p := range x.probes {
		p.mark(input, p.path, met)
	}
	return met
}

func (p *probe) mark(term *ast.Term, path ast.Ref, met []bool) {
	switch {
	case term == nil:
	case len(path) > 0 && path[0] == ast.Wildcard:
		eachMember(term, func(member *ast.Term) { p.mark(member, path[1:], met) })
	case len(path) > 0:
		p.mark(term.Get(path[0]), path[1:], met)
	default:
		if flag, isFlag := term.Value.(ast.Boolean); !isFlag || bool(flag) {
			setAll(met, p.truthy)
		}
		for _, test := range p.tests {
			met[test.number] = met[test.number] || test.holds(term.Value)
		}
		if len(p.byValue) > 0 && !notIndexable(term) {
			setAll(met, p.byValue[term.Value])
		}
	}
}

func setAll(met []bool, numbers []int) {
	for _, number := range numbers {
		met[number] = true
	}
}

package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// condition is something that a rule needs of the input: that some value at path
// is one of values, or with none given, that it is not false. A step of the path
// that is a variable stands for every key.
//
// Conditions are necessary and never sufficient. They only spare OPA the rules
// that it would find not to match; OPA's own index does not look into lists,
// where nearly every tool rule does.
type condition struct {
	path   ast.Ref // below input
	values []ast.Value
}

func conditionsOf(body ast.Body) []condition {
	known := aliasesOf(body)
	var conditions []condition
	need := func(subject *ast.Term, below ast.Ref, values ...*ast.Term) {
		ref, ok := known.expand(subject).Value.(ast.Ref)
		if !ok || !ref.HasPrefix(ast.InputRootRef) || slices.ContainsFunc(values, notIndexable) {
			return
		}
		c := condition{path: slices.Concat(ref[1:], below)}
		for i, step := range c.path {
			if !ast.IsScalar(step.Value) {
				c.path[i] = ast.Wildcard
			}
		}
		for _, value := range values {
			c.values = append(c.values, value.Value)
		}
		conditions = append(conditions, c)
	}
	for _, expr := range body {
		switch term, bare := expr.Terms.(*ast.Term); {
		case !mustHold(expr):
		case bare:
			need(term, nil)
		case expr.IsEquality():
			need(expr.Operand(0), nil, expr.Operand(1))
			need(expr.Operand(1), nil, expr.Operand(0))
		case expr.IsCall() && expr.Operator().Equal(ast.Member.Ref()) && len(expr.Operands()) == 2:
			need(expr.Operand(1), ast.Ref{ast.Wildcard}, expr.Operand(0))
			if choices := members(known.expand(expr.Operand(1))); len(choices) > 0 {
				need(expr.Operand(0), nil, choices...)
			}
		}
	}
	return conditions
}

// notIndexable leaves out numbers too, because 1 and 1.0 differ as keys of a map.
func notIndexable(term *ast.Term) bool {
	switch term.Value.(type) {
	case ast.String, ast.Boolean:
		return false
	}
	return true
}

// members returns the values in a set, array or object.
func members(term *ast.Term) []*ast.Term {
	var all []*ast.Term
	eachMember(term, func(member *ast.Term) { all = append(all, member) })
	return all
}

func eachMember(term *ast.Term, visit func(*ast.Term)) {
	switch collection := term.Value.(type) {
	case *ast.Array:
		collection.Foreach(visit)
	case ast.Set:
		collection.Foreach(visit)
	case ast.Object:
		collection.Foreach(func(_, value *ast.Term) { visit(value) })
	}
}

// index numbers conditions, and finds all that an input meets in one pass per path.
type index struct {
	probes []*probe
	size   int
}

// probe holds the numbers of the conditions on one path.
type probe struct {
	path    ast.Ref
	byValue map[ast.Value][]int
	truthy  []int
}

// add returns the number of a new condition.
func (x *index) add(c condition) int {
	at := slices.IndexFunc(x.probes, func(p *probe) bool { return p.path.Equal(c.path) })
	if at < 0 {
		at = len(x.probes)
		x.probes = append(x.probes, &probe{path: c.path, byValue: map[ast.Value][]int{}})
	}
	p, number := x.probes[at], x.size
	x.size++
	if len(c.values) == 0 {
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
		if !notIndexable(term) {
			setAll(met, p.byValue[term.Value])
		}
	}
}

func setAll(met []bool, numbers []int) {
	for _, number := range numbers {
		met[number] = true
	}
}

package policy

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// condition is something that a rule needs of the input: that some value at path
// is one of values, or passes test, or with neither given, is not false. A step of
// the path that is a variable stands for every key.
//
// Conditions are necessary and never sufficient. They only spare OPA the rules
// that it would find not to match; OPA's own index does not look into lists,
// where nearly every tool rule does.
type condition struct {
	path   ast.Ref // below input
	values []ast.Value
	test   func(ast.Value) bool
}

func conditionsOf(body ast.Body) []condition {
	known := aliasesOf(body)
	var conditions []condition
	need := func(subject *ast.Term, below ast.Ref, test func(ast.Value) bool, values ...*ast.Term) {
		ref, ok := known.expand(subject).Value.(ast.Ref)
		if !ok || !ref.HasPrefix(ast.InputRootRef) || slices.ContainsFunc(values, notIndexable) {
			return
		}
		c := condition{path: slices.Concat(ref[1:], below), test: test}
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
			need(term, nil, nil)
		case expr.IsEquality():
			need(expr.Operand(0), nil, nil, expr.Operand(1))
			need(expr.Operand(1), nil, nil, expr.Operand(0))
		case expr.IsCall() && expr.Operator().Equal(ast.Member.Ref()) && len(expr.Operands()) == 2:
			need(expr.Operand(1), ast.Ref{ast.Wildcard}, nil, expr.Operand(0))
			if choices := members(known.expand(expr.Operand(1))); len(choices) > 0 {
				need(expr.Operand(0), nil, nil, choices...)
			}
		case expr.IsCall() && len(expr.Operands()) == 2:
			if test := testOf(expr.Operator().String(), known.expand(expr.Operand(1)).Value); test != nil {
				need(expr.Operand(0), nil, test)
			}
		}
	}
	return conditions
}

// testOf does the work of the few built-ins that compare a value with a constant, or
// returns nil. A value of the wrong type passes, so that OPA gets to report it.
func testOf(operator string, constant ast.Value) func(ast.Value) bool {
	switch constant := constant.(type) {
	case ast.String:
		if has, ok := map[string]func(string, string) bool{
			ast.Contains.Name: strings.Contains, ast.StartsWith.Name: strings.HasPrefix, ast.EndsWith.Name: strings.HasSuffix,
		}[operator]; ok {
			return func(value ast.Value) bool {
				text, isText := value.(ast.String)
				return !isText || has(string(text), string(constant))
			}
		}
	case ast.Number:
		if operator == ast.LessThanEq.Name {
			return func(value ast.Value) bool { return value.Compare(constant) <= 0 }
		}
	}
	return nil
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

package policy

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// condition is something that a rule needs of the input: that some value at path
// is one of values, passes text or is at most a number, or with none of those, that
// it is not false. A step of the path that is a variable stands for every key.
//
// Conditions are necessary and never sufficient. They only spare OPA the rules
// that it would find not to match; OPA's own index does not look into lists,
// where nearly every tool rule does.
type condition struct {
	path   ast.Ref // below input
	values []ast.Value
	text   func(string) bool
	atMost ast.Number
}

func conditionsOf(body ast.Body) []condition {
	known := aliasesOf(body)
	var conditions []condition
	need := func(subject *ast.Term, c condition, values ...*ast.Term) {
		ref, ok := known.expand(subject).Value.(ast.Ref)
		if !ok || !ref.HasPrefix(ast.InputRootRef) || slices.ContainsFunc(values, notIndexable) {
			return
		}
		c.path = slices.Concat(ref[1:], c.path)
		for _, value := range values {
			c.values = append(c.values, value.Value)
		}
		conditions = append(conditions, c)
	}
	for _, expr := range body {
		switch term, bare := expr.Terms.(*ast.Term); {
		case !mustHold(expr):
		case bare:
			need(term, condition{})
		case expr.IsEquality():
			need(expr.Operand(0), condition{}, expr.Operand(1))
			need(expr.Operand(1), condition{}, expr.Operand(0))
		case !expr.IsCall() || len(expr.Operands()) != 2:
		case expr.Operator().Equal(ast.Member.Ref()):
			need(expr.Operand(1), condition{path: ast.Ref{ast.Wildcard}}, expr.Operand(0))
			if choices := members(known.expand(expr.Operand(1))); len(choices) > 0 {
				need(expr.Operand(0), condition{}, choices...)
			}
		default:
			if c, ok := comparison(expr.Operator().String(), known.expand(expr.Operand(1)).Value); ok {
				need(expr.Operand(0), c)
			}
		}
	}
	return conditions
}

// comparison stands in for a few of the built-ins that compare a value with a constant.
func comparison(operator string, constant ast.Value) (condition, bool) {
	if text, isText := constant.(ast.String); isText {
		has, known := map[string]func(string, string) bool{
			ast.Contains.Name: strings.Contains, ast.StartsWith.Name: strings.HasPrefix, ast.EndsWith.Name: strings.HasSuffix,
		}[operator]
		return condition{text: func(value string) bool { return has(value, string(text)) }}, known
	}
	number, isNumber := constant.(ast.Number)
	return condition{atMost: number}, isNumber && operator == ast.LessThanEq.Name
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

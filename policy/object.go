package policy

import "github.com/open-policy-agent/opa/v1/ast"

// object builds an object of the input, and drops the fields that no rule reads
// before they cost anything.
type object struct {
	wanted *reach
	fields ast.Object
}

func newObject(wanted *reach) object { return object{wanted, ast.NewObject()} }

func (o object) term() *ast.Term { return ast.NewTerm(o.fields) }

func (o object) wants(name string) bool { return o.wanted.field(name) != nil }

func (o object) put(name string, value func() *ast.Term) {
	if o.wants(name) {
		o.fields.Insert(ast.InternedTerm(name), value())
	}
}

func (o object) text(name, value string) {
	o.put(name, func() *ast.Term { return ast.StringTerm(value) })
}

func (o object) flag(name string, value bool) {
	o.put(name, func() *ast.Term { return ast.InternedTerm(value) })
}

func (o object) number(name string, value int64) {
	o.put(name, func() *ast.Term { return ast.InternedTerm(value) })
}

func (o object) texts(name string, values func() []string) {
	o.put(name, func() *ast.Term { return listOf(values(), ast.StringTerm) })
}

func (o object) nest(name string, fill func(object)) {
	o.put(name, func() *ast.Term {
		child := newObject(o.wanted.field(name))
		fill(child)
		return child.term()
	})
}

// nestEach puts a list with one object for each value.
func nestEach[T any](o object, name string, values []T, fill func(object, T)) {
	o.put(name, func() *ast.Term {
		wanted := o.wanted.field(name).item()
		return listOf(values, func(value T) *ast.Term {
			child := newObject(wanted)
			fill(child, value)
			return child.term()
		})
	})
}

func listOf[T any](values []T, term func(T) *ast.Term) *ast.Term {
	if len(values) == 0 {
		return ast.InternedEmptyArray
	}
	terms := make([]*ast.Term, len(values))
	for i, value := range values {
		terms[i] = term(value)
	}
	return ast.ArrayTerm(terms...)
}

package policy

import "github.com/open-policy-agent/opa/v1/ast"

// object is an object of the input while it is being described. It either builds
// the fields that some rule reads, or builds nothing and shows them to the index.
// A field that is wanted for neither costs nothing.
type object struct {
	wanted *reach
	fields ast.Object

	probe *probe
	met   met
}

func newObject(wanted *reach) object { return object{wanted: wanted, fields: ast.NewObject()} }

// probing returns an object that notes which of a probe's conditions it meets.
func probing(p *probe, m met) object {
	m.other(p, ast.InternedEmptyObject.Value)
	m.assume(p.each) // few rules go through the fields of an object
	return object{probe: p, met: m}
}

func (o object) term() *ast.Term { return ast.NewTerm(o.fields) }

func (o object) wants(name string) bool {
	if o.probe != nil {
		return o.probe.fields[name] != nil
	}
	return o.wanted.field(name) != nil
}

func (o object) put(name string, value func() *ast.Term) {
	switch {
	case !o.wants(name):
	case o.probe != nil:
		o.met.term(o.probe.fields[name], value())
	default:
		o.fields.Insert(ast.InternedTerm(name), value())
	}
}

func (o object) text(name, value string) {
	if o.probe != nil {
		o.met.text(o.probe.fields[name], value)
		return
	}
	o.put(name, func() *ast.Term { return ast.StringTerm(value) })
}

func (o object) flag(name string, value bool) {
	o.put(name, func() *ast.Term { return ast.InternedTerm(value) })
}

func (o object) number(name string, value int64) {
	o.put(name, func() *ast.Term { return ast.InternedTerm(value) })
}

func (o object) texts(name string, values func() []string) {
	if o.wants(name) {
		putList(o, name, values(), ast.StringTerm, o.met.text)
	}
}

func (o object) nest(name string, fill func(object)) {
	switch {
	case !o.wants(name):
	case o.probe != nil:
		fill(probing(o.probe.fields[name], o.met))
	default:
		child := newObject(o.wanted.field(name))
		fill(child)
		o.put(name, child.term)
	}
}

// nestEach puts a list with one object for each value.
func nestEach[T any](o object, name string, values []T, fill func(object, T)) {
	build := func(value T) *ast.Term {
		child := newObject(o.wanted.field(name).item())
		fill(child, value)
		return child.term()
	}
	if o.wants(name) {
		putList(o, name, values, build, func(p *probe, value T) { fill(probing(p, o.met), value) })
	}
}

func putList[T any](o object, name string, values []T, build func(T) *ast.Term, show func(*probe, T)) {
	if o.probe == nil {
		terms := make([]*ast.Term, len(values))
		for i, value := range values {
			terms[i] = build(value)
		}
		o.fields.Insert(ast.InternedTerm(name), ast.ArrayTerm(terms...))
		return
	}
	list := o.probe.fields[name]
	o.met.other(list, ast.InternedEmptyArray.Value)
	for i, value := range values {
		if list.each != nil {
			show(list.each, value)
		}
		if p := list.at[i]; p != nil {
			show(p, value)
		}
	}
}

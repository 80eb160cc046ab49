package policy

import "github.com/open-policy-agent/opa/v1/ast"

// aliases says what the variables of a compiled rule stand for. The compiler
// spells `command.argv[0]` as a chain of them that starts at the input.
type aliases map[ast.Var]*ast.Term

func aliasesOf(body ast.Body) aliases {
	known := aliases{}
	for _, expr := range body {
		if !mustHold(expr) || !expr.IsEquality() {
			continue
		}
		a, b := known.expand(expr.Operand(0)), known.expand(expr.Operand(1))
		if name, free := a.Value.(ast.Var); free {
			known[name] = b
		} else if name, free := b.Value.(ast.Var); free {
			known[name] = a
		}
	}
	return known
}

// mustHold reports whether a body fails unless expr is true of the real input.
func mustHold(expr *ast.Expr) bool { return !expr.Negated && len(expr.With) == 0 }

// expand replaces a variable, alone or at the head of a reference.
func (known aliases) expand(term *ast.Term) *ast.Term {
	switch value := term.Value.(type) {
	case ast.Var:
		if meaning, ok := known[value]; ok {
			return meaning
		}
	case ast.Ref:
		if head, ok := known.expand(value[0]).Value.(ast.Ref); ok {
			return ast.NewTerm(head.Concat(value[1:]))
		}
	}
	return term
}

// field returns what an object that is written out has under key, or nil.
func (known aliases) field(term *ast.Term, key string) *ast.Term {
	if value := known.expand(term).Get(ast.StringTerm(key)); value != nil {
		return known.expand(value)
	}
	return nil
}

// is reports whether term is the given string.
func is(term *ast.Term, text string) bool {
	return textOf(term) == text
}

// textOf returns the string that term is, or "".
func textOf(term *ast.Term) string {
	if term == nil {
		return ""
	}
	text, _ := term.Value.(ast.String)
	return string(text)
}

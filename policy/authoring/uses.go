package authoring

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// clock stands among a rule's fields for the time and for chance.
const clock = "the clock"

// uses is what a rule depends on, through every rule and function that it calls.
type uses struct {
	reads []string // fields, such as "input.tool.commands"
	// inspects means that it may look inside a string, and not just compare whole ones.
	inspects bool
	parts    []string // the text of each rule, and the digest of each piece of data
}

// touches reports whether a field may be read, in whole or in part.
func (u uses) touches(field string) bool {
	return slices.ContainsFunc(u.reads, func(read string) bool {
		return strings.HasPrefix(field+".", read+".") || strings.HasPrefix(read, field+".")
	})
}

// tracker follows references through a compiled policy.
type tracker struct {
	compiler *ast.Compiler
	data     map[string]any
	written  map[*ast.Rule]string // as it was before compiling, which renumbers variables
	values   map[string]string    // digests of data, by reference
}

// follow takes a rule or a body.
func (t *tracker) follow(start any) uses {
	var u uses
	queue := []any{start}
	for i := 0; i < len(queue); i++ {
		if compiled, isRule := queue[i].(*ast.Rule); isRule {
			u.parts = append(u.parts, t.written[compiled])
		}
		ast.NewGenericVisitor(func(node any) bool {
			switch node := node.(type) {
			case *ast.Expr: // whether someone signed in says nothing of their fields
				term, bare := node.Terms.(*ast.Term)
				return bare && term.String() == "input.person" && u.note("input.person.email")
			case ast.Ref:
				for _, used := range t.visit(node, &u) {
					if !slices.Contains(queue, any(used)) {
						queue = append(queue, used)
					}
				}
			}
			return false
		}).Walk(queue[i])
	}
	if u.touches("input.host.review") || u.touches("input.host.review_note") {
		u.parts = append(u.parts, t.digest(ast.MustParseRef("data.reviews")))
	}
	return u
}

func (u *uses) note(field string) bool {
	if !slices.Contains(u.reads, field) {
		u.reads = append(u.reads, field)
	}
	return true
}

// visit notes what a reference reads, and returns the rules that it may lead to.
func (t *tracker) visit(ref ast.Ref, u *uses) []*ast.Rule {
	switch builtin := ast.BuiltinMap[ref.String()]; {
	case ref.HasPrefix(ast.InputRootRef):
		u.note(ref.StringPrefix().String())
	case ref.HasPrefix(ast.DefaultRootRef):
		u.parts = append(u.parts, t.digest(ref.StringPrefix()))
		return t.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{IncludeHiddenModules: true})
	case builtin == nil:
	case builtin.Nondeterministic:
		u.note(clock)
	case builtin.Infix == "" && !slices.Contains([]*ast.Builtin{
		ast.Sprintf, ast.InternalTemplateString, ast.Concat, ast.Lower, ast.Upper, ast.Count, ast.ObjectGet, ast.ArraySlice,
	}, builtin):
		u.inspects = true
	}
	return nil
}

// digest stands for whatever the data files have at a reference.
func (t *tracker) digest(ref ast.Ref) string {
	name := ref.String()
	if _, known := t.values[name]; !known {
		var value any = t.data
		for _, step := range ref[1:] {
			object, _ := value.(map[string]any)
			value = object[textOf(step)]
		}
		text, _ := json.Marshal(value) // it was read from JSON
		t.values[name] = fmt.Sprintf("%s=%x", name, sha256.Sum256(text))
	}
	return t.values[name]
}

package policy

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// reach is the part of a document that some rules can read.
type reach struct {
	whole  bool
	fields map[string]*reach
	items  *reach // what is read below a key that is not written out
}

// field returns how much of a field can be read: nil for none of it.
func (r *reach) field(name string) *reach {
	switch {
	case r.whole:
		return r
	case r.items != nil:
		return &reach{whole: true}
	}
	return r.fields[name]
}

// item returns how much of each item of a list can be read.
func (r *reach) item() *reach {
	if r.whole || r.items == nil {
		return r
	}
	return r.items
}

func (r *reach) add(path ast.Ref) {
	for _, step := range path {
		name, named := step.Value.(ast.String)
		if !named {
			r.items = cmp.Or(r.items, &reach{})
			r = r.items
			continue
		}
		if r.fields == nil {
			r.fields = map[string]*reach{}
		}
		r.fields[string(name)] = cmp.Or(r.fields[string(name)], &reach{})
		r = r.fields[string(name)]
	}
	r.whole = true
}

// reachOf follows rules through every rule that they use. It returns what they
// read of the input, and whether they also depend on the clock or on chance.
func reachOf(compiler *ast.Compiler, rules []*rule) (input *reach, volatile bool) {
	input = &reach{}
	seen := map[*ast.Rule]bool{}
	var follow func(*ast.Rule)
	follow = func(r *ast.Rule) {
		if seen[r] {
			return
		}
		seen[r] = true
		ast.WalkRefs(r, func(ref ast.Ref) bool {
			switch {
			case ref.HasPrefix(ast.InputRootRef):
				input.add(ref[1:])
			case ref.HasPrefix(ast.DefaultRootRef):
				for _, used := range compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{IncludeHiddenModules: true}) {
					follow(used)
				}
			default:
				builtin := ast.BuiltinMap[ref.String()]
				volatile = volatile || builtin != nil && builtin.Nondeterministic
			}
			return false
		})
	}
	for _, r := range rules {
		follow(r.source)
	}
	return input, volatile
}

// readsPaths reports whether a rule reads a field that is made from a call's paths.
func readsPaths(compiler *ast.Compiler, r *rule) bool {
	input, _ := reachOf(compiler, []*rule{r})
	tool := input.field("tool")
	return tool != nil && slices.ContainsFunc([]string{"paths", "commands", "credential_file", "changes", "guarded"},
		func(name string) bool { return tool.field(name) != nil })
}

package authoring

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"

	"halofy-agent/policy/bundle"
)

// The modes of a rule, besides those that it may name itself.
const (
	enforced = "enforce"
	varies   = "conditional" // it depends on the input
)

// withhold is the one kind of rule that is not named after an outcome.
const withhold = "withhold"

// rule is one definition of deny, ask, warn, withhold or a setting of halofy.privacy, as far as it can be
// known without running it.
type rule struct {
	Place
	gate, name string
	id         string // empty unless it is written out
	mode       string
	builtIn    bool
	fixed      bool // it is built in, and no setting gives its mode
	setting    bool // its id is the setting's name, and its name what it sets that to
	shared     bool // other rules read its results
	source     *ast.Location
	uses
	// sum covers its text and that of all the rules and data that it uses, but no
	// comment or layout. Two rules with one sum find the same.
	sum [sha256.Size]byte
}

// outline returns the rules of src and of the default policy, by file and line.
func outline(ctx context.Context, src bundle.Source) ([]*rule, error) {
	modules, err := modulesOf(src)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(modules, func(_ string, m *ast.Module) bool {
		return strings.HasSuffix(m.Package.Path.String(), "_test")
	})
	t := &tracker{compiler: ast.NewCompiler(), written: map[*ast.Rule]string{}, values: map[string]string{}}
	if t.data, err = src.Data(); err != nil {
		return nil, err
	}
	if t.compiler.Compile(modules); t.compiler.Failed() {
		return nil, t.compiler.Errors
	}
	var entries []*ast.Rule
	entry := regexp.MustCompile(`^data\.halofy\.(builtin\.)?\w+\.(deny|ask|warn|withhold)$`)
	setting := regexp.MustCompile(`^data\.halofy\.privacy\.` +
		`(allow|redact|block|capture|patterns|gateway|gateway_port|upstreams|required|allow_exclude)$`)
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		for i, compiled := range t.compiler.Modules[file].Rules {
			t.written[compiled] = fmt.Sprint(modules[file].Package, modules[file].Rules[i])
			name := compiled.Ref().String()
			if entry.MatchString(name) && compiled.Head.Key != nil || setting.MatchString(name) && !compiled.Default {
				entries = append(entries, compiled)
			}
		}
	}
	rules := make([]*rule, len(entries))
	for i, compiled := range entries {
		rules[i] = t.describe(ctx, compiled)
	}
	return rules, nil
}

func (t *tracker) describe(ctx context.Context, compiled *ast.Rule) *rule {
	path := compiled.Module.Package.Path
	r := &rule{
		Place: placeOf(compiled.Location), source: compiled.Location,
		gate: textOf(path[len(path)-1]), name: compiled.Head.Ref().String(),
		builtIn: strings.HasPrefix(compiled.Location.File, builtIn),
		shared:  len(t.compiler.Graph.Dependents(compiled)) > 0,
		uses:    t.follow(compiled),
	}
	switch r.gate {
	case "floor":
		r.gate = "tool"
	case "budget": // it runs only where a limit applies
		r.note("input.budget")
	}
	if r.setting = compiled.Head.Key == nil; r.setting {
		r.id, r.name, r.mode = r.name, "set", enforced
		if value := compiled.Head.Value; ast.IsScalar(value.Value) && compiled.Else == nil {
			r.name = cmp.Or(textOf(value), value.String())
		}
	} else {
		result := meaning(compiled, compiled.Head.Key)
		r.fixed = r.builtIn && meaning(compiled, result.Get(ast.StringTerm("mode"))) == nil
		r.id = textOf(meaning(compiled, result.Get(ast.StringTerm("id"))))
		r.mode = t.modeOf(ctx, compiled, result)
	}
	if r.id == "" { // its findings are named after its file and its exact text
		r.parts = append(r.parts, r.File, string(r.source.Text))
	}
	slices.Sort(r.parts)
	r.sum, r.parts = sha256.Sum256(fmt.Appendf(nil, "%q", slices.Compact(r.parts))), nil
	return r
}

// modeOf reads the mode from a rule's result, or from the setting that this refers to.
func (t *tracker) modeOf(ctx context.Context, compiled *ast.Rule, result *ast.Term) string {
	switch result.Value.(type) {
	case ast.Var, ast.Ref:
		if !strings.Contains(strings.Join(t.follow(compiled).parts, ""), `"mode"`) {
			return enforced
		}
		return varies
	}
	mode := meaning(compiled, result.Get(ast.StringTerm("mode")))
	if mode == nil || ast.IsConstant(mode.Value) {
		return cmp.Or(textOf(mode), enforced)
	}
	query := ast.NewBody(ast.Equality.Expr(ast.VarTerm("mode"), mode))
	if used := t.follow(query); !mode.IsGround() || len(used.reads) > 0 {
		return varies
	}
	store := inmem.NewFromObject(t.data)
	txn, err := store.NewTransaction(ctx)
	if err != nil {
		return varies
	}
	defer store.Abort(ctx, txn)
	found, err := topdown.NewQuery(query).WithCompiler(t.compiler).WithStore(store).WithTransaction(txn).Run(ctx)
	if err != nil || len(found) != 1 {
		return varies
	}
	return cmp.Or(textOf(found[0]["mode"]), enforced)
}

// meaning returns what a rule's body assigns to a variable, and any other term as it is.
func meaning(compiled *ast.Rule, term *ast.Term) *ast.Term {
	for _, expr := range slices.Backward(compiled.Body) {
		if term == nil {
			break
		}
		if _, isVar := term.Value.(ast.Var); isVar && expr.IsEquality() && !expr.Negated && expr.Operand(0).Equal(term) {
			term = expr.Operand(1)
		}
	}
	return term
}

// textOf returns the string that term is, or "".
func textOf(term *ast.Term) string {
	if term == nil {
		return ""
	}
	text, _ := term.Value.(ast.String)
	return string(text)
}

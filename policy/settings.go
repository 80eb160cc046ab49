package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// setting is a value that the default policy lets an admin's file replace. Its
// default says what it takes, and a string is the mode of a starter rule.
type setting struct {
	name, gate string
	fallback   *ast.Term
}

// settings has the value of each setting, by name. Once made, it is never changed.
type settings map[string]ast.Value

func (d *defaults) declare() {
	d.settings, d.values = map[string]setting{}, settings{}
	for _, module := range d.declarations {
		gate, _ := gateOf(module)
		for _, r := range module.Rules {
			d.settings[nameOf(r)] = setting{nameOf(r), gate, r.Head.Value}
			d.values[nameOf(r)] = r.Head.Value.Value
		}
	}
}

func (s settings) with(changes settings) settings {
	if len(changes) == 0 {
		return s
	}
	changed := settings{}
	maps.Copy(changed, s)
	maps.Copy(changed, changes)
	return changed
}

// data returns the settings of a gate where the default rules look for them.
func (s settings) data(gate string) map[string]any {
	values := make(map[string]any, len(s))
	for name, value := range s {
		values[name] = value
	}
	return map[string]any{root: map[string]any{gate: values}}
}

// settingRules returns queries that give a setting's value where one of a program's
// own rules sets it, and nothing where it is left to the layers below.
func (d *defaults) settingRules(p *program, gate string) []*rule {
	var rules []*rule
	for _, name := range slices.Sorted(maps.Keys(d.settings)) {
		s := d.settings[name]
		if s.gate != gate {
			continue
		}
		ref := refTo(root, gate, name)
		for _, source := range p.compiler.GetRulesExact(ref) {
			for ; source != nil && !source.Default; source = source.Else {
				query := yielding(source.Body, ast.NewTerm(ref))
				rules = append(rules, &rule{source: source, gate: gate, name: name, id: name, query: query, setting: &s})
			}
		}
	}
	return rules
}

// checkRule refuses a definition of the setting that could never give it a value.
func (s setting) checkRule(r *ast.Rule) error {
	if r.Default || r.Head.Value == nil || len(r.Head.Args) > 0 || len(r.Head.Ref()) > 1 {
		return s.misuse()
	}
	if ast.IsConstant(r.Head.Value.Value) {
		return s.check(r.Head.Value)
	}
	return nil
}

func (s setting) check(value *ast.Term) error {
	fits := ast.ValueName(value.Value) == ast.ValueName(s.fallback.Value)
	switch s.fallback.Value.(type) {
	case ast.String:
		fits = is(value, enforceMode) || is(value, auditMode) || is(value, offMode)
	case *ast.Array:
		_, isSet := value.Value.(ast.Set)
		fits = (fits || isSet) && !slices.ContainsFunc(members(value), func(name *ast.Term) bool { return is(name, "") })
	}
	if !fits {
		return s.misuse()
	}
	return nil
}

func (s setting) misuse() error {
	takes := "a " + ast.ValueName(s.fallback.Value)
	switch s.fallback.Value.(type) {
	case ast.String:
		takes = fmt.Sprintf("%q, %q or %q", enforceMode, auditMode, offMode)
	case *ast.Array:
		takes = "a list of names"
	}
	return fmt.Errorf("%s is a setting that takes %s; write it like `%s := %v`", s.name, takes, s.name, s.fallback)
}

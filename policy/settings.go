package policy

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/protocol/event"
)

// setting is a value that the default policy lets an admin's file replace. Its
// default says what it takes, and a string is one of its choices.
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
			value := ast.NewTerm(ref)
			if name == captureSetting && source.Else == nil {
				value = source.Head.Value // where OPA would see a conflict between two, the stricter holds
			}
			for ; source != nil && !source.Default; source = source.Else {
				query := yielding(source.Body, value)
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
		fits = slices.Contains(s.choices(), textOf(value))
	case ast.Number:
		if number, _ := value.Value.(ast.Number); fits && s.name == portSetting {
			if port, whole := number.Int(); !whole || port < 0 || port > math.MaxUint16 {
				return fmt.Errorf("%s is %v, which is no port; use a whole number up to %d", s.name, value, math.MaxUint16)
			}
		}
	case ast.Object:
		return s.checkTable(value)
	case *ast.Array:
		_, isSet := value.Value.(ast.Set)
		fits = (fits || isSet) && !slices.ContainsFunc(members(value), func(name *ast.Term) bool { return is(name, "") })
	}
	if !fits {
		return s.misuse()
	}
	return nil
}

func (s setting) choices() []string {
	switch s.name {
	case captureSetting:
		return []string{string(event.Full), string(event.Metadata), string(event.Nothing)}
	case actionRule:
		return []string{string(event.Leave), string(event.Redact), string(event.Block)}
	}
	return []string{enforceMode, auditMode, offMode}
}

func (s setting) misuse() error {
	if isAction(&rule{name: s.name}) {
		return fmt.Errorf("%s is true or false; write it like `%[1]s if input.finding.kind == %q`", s.name, "card")
	}
	takes := "a " + ast.ValueName(s.fallback.Value)
	switch s.fallback.Value.(type) {
	case ast.String:
		takes = fmt.Sprintf("%q, %q or %q", s.choices()[0], s.choices()[1], s.choices()[2])
	case ast.Object:
		takes = "an object of names and strings"
	case *ast.Array:
		takes = "a list of names"
	}
	return fmt.Errorf("%s is a setting that takes %s; write it like `%s := %v`", s.name, takes, s.name, s.fallback)
}

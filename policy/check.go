package policy

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/event"
	"halofy-agent/rego"
)

// Check reports why src should not be published: whatever would make a device
// refuse it, and the slips that would make a rule silently do nothing.
func Check(ctx context.Context, src bundle.Source) error {
	return CheckRelease(ctx, bundle.Release{Base: bundle.Layer{Source: src}})
}

// CheckRelease is Check for a whole release. A layer in audit mode is held to the
// same standard, so that enforcing it brings no surprise.
func CheckRelease(ctx context.Context, release bundle.Release) error {
	if err := release.Validate(); err != nil {
		return err
	}
	d, err := newDefaults()
	if err != nil {
		return err
	}
	var problems []error
	for part := range release.Parts() {
		part.Audit = false
		problems = append(problems, part.Blame(newLayer(ctx, part, d).check(ctx)))
	}
	return errors.Join(problems...)
}

func (l *layer) check(ctx context.Context) error {
	if err := l.checkCost(); err != nil {
		return err
	}
	rules, err := l.compiled()
	if err != nil || len(l.Source) == 0 {
		return err
	}
	modules, tests, err := l.defaults.parse(l.Source)
	if err != nil {
		return err
	}
	var schema map[string]any
	if err := json.Unmarshal([]byte(rego.InputSchema), &schema); err != nil {
		return err
	}
	schemas := ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, schema)
	typed := l.defaults.newCompiler().WithSchemas(schemas)
	if typed.Compile(modules); typed.Failed() {
		return typed.Errors
	}
	// Tests make up inputs of their own, so the schema does not bind them.
	maps.Copy(modules, tests)
	tested := l.defaults.newCompiler()
	if tested.Compile(modules); tested.Failed() {
		return tested.Errors
	}
	if err := checkRules(rules.program, l.Source, schema, l.defaults.settings); err != nil {
		return err
	}
	if err := l.checkPrivacy(rules.program); err != nil {
		return err
	}
	return l.smokeTest(ctx)
}

func checkRules(p *program, src bundle.Source, schema map[string]any, settings map[string]setting) error {
	var problems []error
	for _, file := range src.Modules() {
		module, compiled := p.compiler.Modules[file]
		if !compiled {
			continue
		}
		gate, inGate := gateOf(module)
		for _, r := range module.Rules {
			name := nameOf(r)
			switch {
			case inGate && isEntry(name) && (name != withhold || gate == consentGate):
				problems = append(problems, checkResult(r))
			case len(p.compiler.Graph.Dependents(r)) == 0:
				problems = append(problems, checkUnread(r, settings))
			}
			problems = append(problems, checkChoices(r, schema), checkReads(r))
		}
	}
	return errors.Join(problems...)
}

// checkResult looks at what a rule yields, as far as that is written out.
func checkResult(r *ast.Rule) error {
	known := aliasesOf(r.Body)
	if nameOf(r) == withhold {
		result := known.expand(r.Head.Key)
		if _, err := categoryOf(result.Value); err != nil && ast.IsConstant(result.Value) {
			return problemAt(r.Location, "%w", err)
		}
		return nil
	}
	mode := known.field(r.Head.Key, "mode")
	if mode != nil && ast.IsConstant(mode.Value) && !is(mode, auditMode) && !is(mode, enforceMode) {
		return problemAt(r.Location, "the mode %v is unknown; write %q or %q", mode, auditMode, enforceMode)
	}
	grant := known.field(r.Head.Key, "grant")
	if grant != nil && ast.IsConstant(grant.Value) && grantableBy(grant) == "" && !is(grant, never) {
		return problemAt(r.Location, "the grant %v is unknown; write %q, %q or %q", grant, ByAdmin, BySelf, never)
	}
	return nil
}

// checkReads objects to a rule that reads the default rules, which are compiled apart.
func checkReads(r *ast.Rule) (err error) {
	hidden := ast.MustParseRef("data." + builtInRoot)
	ast.WalkRefs(r, func(ref ast.Ref) bool {
		if ref.HasPrefix(hidden) {
			err = problemAt(r.Location, "your rules cannot read %v; copy what they need from it", hidden)
		}
		return err != nil
	})
	return err
}

// checkUnread objects to a rule that nothing reads, if it was surely meant to count.
func checkUnread(r *ast.Rule, settings map[string]setting) error {
	name := nameOf(r)
	gate, inGate := gateOf(r.Module)
	s, isSetting := settings[name]
	switch {
	case isSetting && s.gate == gate:
		return nil
	case name == allowSetting && !inGate:
		return nil
	case name == allowSetting:
		return problemAt(r.Location, "allow does nothing: all is allowed unless a rule objects; write a deny rule")
	case isSetting:
		return problemAt(r.Location, "%s does nothing here; set it in package %s.%s", name, root, s.gate)
	case name == withhold:
		return problemAt(r.Location, "%s does nothing here; move it to package %s.%s", name, root, consentGate)
	case isEntry(name):
		return problemAt(r.Location, "%s does nothing in %v; move it to a gate, such as package %s.%s",
			name, r.Module.Package, root, toolGate)
	case !inGate:
		return nil
	case name == actionRule && gate == privacyGate:
		return problemAt(r.Location, "nothing reads %s; write `block if ...`, `redact if ...` or `allow if ...`", name)
	}
	names := []string{string(event.Deny), string(event.Ask), string(event.Warn), withhold}
	for _, meant := range slices.AppendSeq(names, maps.Keys(settings)) {
		if levenshtein.ComputeDistance(strings.ToLower(name), meant) <= 1+len(meant)/8 {
			return problemAt(r.Location, "nothing reads %s; did you mean %s?", name, meant)
		}
	}
	return nil
}

// checkChoices objects to a rule that needs a field to have a value it never has.
func checkChoices(r *ast.Rule, schema map[string]any) error {
	for _, c := range conditionsOf(r.Body) {
		field := schema
		for _, step := range c.path {
			name, named := step.Value.(ast.String)
			if !named {
				field, _ = field["items"].(map[string]any)
				continue
			}
			properties, _ := field["properties"].(map[string]any)
			field, _ = properties[string(name)].(map[string]any)
		}
		choices, limited := field["enum"].([]any)
		for _, value := range c.values {
			if text, ok := value.(ast.String); ok && limited && !slices.Contains(choices, any(string(text))) {
				return problemAt(r.Location, "%v is never %v; it is one of %q", ast.InputRootRef.Concat(c.path), text, choices)
			}
		}
	}
	return nil
}

package policy

import (
	"errors"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/detect"
)

// checkPrivacy keeps values from the privacy rules, and objects to a rule that could never see what it reads.
func (l *layer) checkPrivacy(p *program) error {
	var problems []error
	for _, gate := range gates() {
		rules := slices.Concat(l.defaults.settingRules(p, gate), p.objections(root, gate), p.rules(root, gate, withhold))
		for _, r := range rules {
			problems = append(problems, l.checkSight(p, r))
			if gate == privacyGate {
				problems = append(problems, l.checkKinds(p, r))
			}
		}
	}
	return errors.Join(problems...)
}

func (l *layer) checkSight(p *program, r *rule) error {
	input, _ := reachOf(p.compiler, []*rule{r})
	at, tool := r.source.Location, input.field("tool")
	switch readsFinding := input.fields["finding"] != nil; {
	case r.gate != privacyGate && readsFinding:
		return problemAt(at, "only %s.%s is asked about input.finding; move the rule there", root, privacyGate)
	case r.gate != privacyGate:
		return nil
	case readsFinding && r.setting != nil && !isAction(r):
		return problemAt(at, "%s is not asked about input.finding; use allow, redact or block for that", r.name)
	case l.Team != "" && (r.name == upstreamsSetting || r.name == portSetting):
		return problemAt(at, "%s holds for the whole device; set it in the base, not in a team's layer", r.name)
	case tool == nil:
		return nil
	case r.name != captureSetting:
		return problemAt(at, "privacy rules never see values, so %s cannot read input.tool; use input.finding.tool", r.name)
	}
	for _, field := range []string{"input", "script", "commands", "urls"} {
		if tool.field(field) != nil {
			return problemAt(at, "privacy rules never see values, so capture cannot read input.tool.%s; "+
				"use input.tool.paths, .name, .kind or .server", field)
		}
	}
	return nil
}

// checkKinds objects to a kind that nothing finds. A rule that names the class custom may mean another layer's.
func (l *layer) checkKinds(p *program, r *rule) error {
	var named []ast.Value
	for _, c := range conditionsOf(r.source.Body) {
		switch ast.InputRootRef.Concat(c.path).String() {
		case "input.finding.kind":
			named = append(named, c.values...)
		case "input.finding.class":
			if slices.Contains(c.values, ast.Value(ast.String(detect.Custom))) {
				return nil
			}
		}
	}
	if len(named) == 0 {
		return nil
	}
	known := slices.Concat(detect.Kinds(), l.patternNames(p))
	for _, kind := range named {
		if text, _ := kind.(ast.String); !slices.Contains(known, string(text)) {
			return problemAt(r.source.Location, "nothing finds the kind %v; those of personal data are %q, and "+
				`docs/detection.md has the rest. For a pattern of another layer, also test input.finding.class == "custom"`,
				kind, detect.PersonalKinds())
		}
	}
	return nil
}

// patternNames returns the names that the layer's patterns may have: the keys of any object in its rules or data.
func (l *layer) patternNames(p *program) (names []string) {
	collect := func(term *ast.Term) bool {
		if object, is := term.Value.(ast.Object); is {
			object.Foreach(func(key, _ *ast.Term) { names = append(names, textOf(key)) })
		}
		return false
	}
	for module := range maps.Values(p.compiler.Modules) {
		ast.WalkTerms(module, collect)
	}
	data, _ := l.Source.Data() // it has been read before
	if value, err := ast.InterfaceToValue(data); err == nil {
		ast.WalkTerms(ast.NewTerm(value), collect)
	}
	return names
}

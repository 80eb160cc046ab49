package policy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
)

// Doubts returns what is probably a slip in a src that Check accepts. None is a reason to refuse it: data may be left
// out on purpose, and a host may be one that only a later agent knows.
func Doubts(ctx context.Context, src bundle.Source, hosts []string) ([]bundle.Doubt, error) {
	d, err := newDefaults()
	if err != nil {
		return nil, err
	}
	p, err := d.load(ctx, src)
	if err != nil {
		return nil, err
	}
	data, err := src.Data()
	if err != nil {
		return nil, err
	}
	doubts := src.Dropped()
	rows, _ := publishedReviews(p.reviews)
	for i, row := range rows {
		if !slices.Contains(hosts, row.Host) {
			text := fmt.Sprintf("row %d of %s in the data file: %s", i+1, reviewsKey, noHost(row.Host, hosts))
			doubts = append(doubts, bundle.Doubt{Text: text})
		}
	}
	for _, file := range src.Modules() {
		module, compiled := p.compiler.Modules[file]
		if !compiled {
			continue
		}
		for _, r := range module.Rules {
			if strings.HasPrefix(strings.TrimPrefix(nameOf(r), "todo_"), "test_") { // it may bring data of its own
				continue
			}
			texts := slices.Concat(unsetData(r, p.compiler, data), strangeNames(r, hosts), unreadKeys(r))
			for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
				doubts = append(doubts, bundle.Doubt{File: file, Line: r.Location.Row, Text: text})
			}
		}
	}
	return doubts, nil
}

func noHost(name string, hosts []string) string {
	return fmt.Sprintf("no host is named %q; they are %s", name, strings.Join(hosts, ", "))
}

// unsetData tells of each part of data that a rule reads, and that no file, rule or `with` of its own supplies.
func unsetData(r *ast.Rule, compiler *ast.Compiler, data map[string]any) (texts []string) {
	var supplied []ast.Ref
	ast.WalkWiths(r, func(with *ast.With) bool {
		if target, isRef := with.Target.Value.(ast.Ref); isRef {
			supplied = append(supplied, target)
		}
		return false
	})
	ast.WalkRefs(r, func(ref ast.Ref) bool {
		overlaps := func(target ast.Ref) bool { return ref.HasPrefix(target) || target.HasPrefix(ref) }
		if !ref.HasPrefix(ast.DefaultRootRef) || slices.ContainsFunc(supplied, overlaps) ||
			len(compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{})) > 0 {
			return false
		}
		object := data
		for i := 1; i < len(ref) && object != nil; i++ {
			key, written := ref[i].Value.(ast.String)
			value, set := object[string(key)]
			if written && !set {
				texts = append(texts, fmt.Sprintf("nothing sets %v; %s", ref.StringPrefix(), whereIs(string(key), data)))
			}
			if !written {
				break
			}
			object, _ = value.(map[string]any)
		}
		return false
	})
	return texts
}

// whereIs looks for a key one level down, where it is when the folder above the policy was named.
func whereIs(key string, data map[string]any) string {
	for _, folder := range slices.Sorted(maps.Keys(data)) {
		below, _ := data[folder].(map[string]any)
		if _, has := below[key]; has {
			return fmt.Sprintf("there is data.%s.%s, and a data file's folder is part of its name", folder, key)
		}
	}
	return "check its spelling, or set it in data.yaml"
}

// strangeNames tells of each host, team or address that a rule compares the input with, and that it never has.
func strangeNames(r *ast.Rule, hosts []string) (texts []string) {
	body := r.Body.Copy()
	for i, expr := range body { // an exemption that matches nobody is as much a slip
		if expr.Negated = false; expr.IsCall() && expr.Operator().Equal(ast.NotEqual.Ref()) {
			body[i] = ast.Equality.Expr(expr.Operand(0), expr.Operand(1))
		}
	}
	for _, c := range conditionsOf(body) {
		field := ast.InputRootRef.Concat(c.path).StringPrefix().String()
		for _, value := range c.values {
			name := textOf(ast.NewTerm(value))
			switch {
			case name == "":
			case field == "input.host.name" && !slices.Contains(hosts, name):
				texts = append(texts, noHost(name, hosts))
			case slices.Contains([]string{"input.team", "input.teams", "input.person.team", "input.person.email"}, field) &&
				name != protocol.FoldTeam(name):
				texts = append(texts, fmt.Sprintf("%s never has %q; write %q", field, name, protocol.FoldTeam(name)))
			}
		}
	}
	return texts
}

// unreadKeys tells of each key of an objection that means nothing, such as "Mode" in a rule that was only to audit.
func unreadKeys(r *ast.Rule) (texts []string) {
	if _, inGate := gateOf(r.Module); !inGate || !isEntry(nameOf(r)) || r.Head.Key == nil {
		return nil
	}
	objection, written := aliasesOf(r.Body).expand(r.Head.Key).Value.(ast.Object)
	if !written {
		return nil
	}
	known := []string{"id", "message", "mode", "grant"}
	for _, key := range objection.Keys() {
		if name := textOf(key); name != "" && !slices.Contains(known, name) {
			texts = append(texts, fmt.Sprintf("the key %q has no effect; those that do are %s", name, strings.Join(known, ", ")))
		}
	}
	return texts
}

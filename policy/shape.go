package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/protocol/event"
)

// The names that a policy is made of: halofy.GATE.RULE.
const (
	root = "halofy"

	hostGate    = "host"
	consentGate = "consent"
	budgetGate  = "budget"
	privacyGate = "privacy"
	toolGate    = "tool"

	withhold = "withhold" // the other rules are named after their outcomes
)

func gates() []string { return []string{hostGate, consentGate, budgetGate, privacyGate, toolGate} }

// outcomes lists what a rule can ask for, the most severe first.
func outcomes() []event.Outcome { return []event.Outcome{event.Deny, event.Ask, event.Warn} }

// isEntry reports whether the engine reads the rules of this name.
func isEntry(name string) bool {
	return name == withhold || slices.Contains(outcomes(), event.Outcome(name))
}

// gateOf returns the gate that a module adds to, if any.
func gateOf(module *ast.Module) (string, bool) {
	gate, found := strings.CutPrefix(module.Package.Path.String(), "data."+root+".")
	return gate, found && slices.Contains(gates(), gate)
}

func nameOf(r *ast.Rule) string { return r.Head.Ref()[0].String() }

// setting is a value that the default policy lets an admin's file replace.
type setting struct {
	gate     string
	fallback *ast.Term
}

func settingsOf(modules map[string]*ast.Module) map[string]setting {
	settings := map[string]setting{}
	for name, module := range modules {
		if gate, ok := gateOf(module); ok && strings.HasPrefix(name, builtIn) {
			for _, r := range module.Rules {
				settings[nameOf(r)] = setting{gate, r.Head.Value}
			}
		}
	}
	return settings
}

// checkShape refuses an admin's module that the engine could not read as meant.
func checkShape(module *ast.Module, settings map[string]setting) error {
	gate, ok := gateOf(module)
	if !ok {
		if top, _ := module.Package.Path[1].Value.(ast.String); !strings.EqualFold(string(top), root) {
			return nil // a library
		}
		return problemAt(module.Package.Location, "%v is not one of Halofy's; use one of %s.%s",
			module.Package, root, strings.Join(gates(), ", "+root+"."))
	}
	var problems []error
	for _, r := range module.Rules {
		name := nameOf(r)
		if s, isSetting := settings[name]; isSetting && s.gate == gate && !s.acceptedIn(r) {
			problems = append(problems, problemAt(r.Location, "%s is a setting that takes a %s; write it like `%s := %v`",
				name, ast.ValueName(s.fallback.Value), name, s.fallback))
		}
		if isEntry(name) && (r.Head.RuleKind() != ast.MultiValue || len(r.Head.Ref()) > 1) {
			problems = append(problems, problemAt(r.Location, "%s must be a set; write `%s contains ... if { ... }`",
				name, name))
		}
	}
	return errors.Join(problems...)
}

func (s setting) acceptedIn(r *ast.Rule) bool {
	if r.Default || r.Head.Value == nil || len(r.Head.Args) > 0 || len(r.Head.Ref()) > 1 {
		return false
	}
	value := r.Head.Value.Value
	return !ast.IsConstant(value) || ast.ValueName(value) == ast.ValueName(s.fallback.Value)
}

func problemAt(at *ast.Location, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", at.File, at.Row, fmt.Errorf(format, args...))
}

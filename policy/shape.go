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

func refTo(pkg, gate, name string) ast.Ref {
	ref := ast.Ref{ast.DefaultRootDocument}
	for step := range strings.SplitSeq(pkg+"."+gate+"."+name, ".") {
		ref = append(ref, ast.StringTerm(step))
	}
	return ref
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
		if s, isSetting := settings[name]; isSetting && s.gate == gate {
			if err := s.checkRule(r); err != nil {
				problems = append(problems, problemAt(r.Location, "%w", err))
			}
		}
		if isEntry(name) && (r.Head.RuleKind() != ast.MultiValue || len(r.Head.Ref()) > 1) {
			problems = append(problems, problemAt(r.Location, "%s must be a set; write `%s contains ... if { ... }`",
				name, name))
		}
	}
	return errors.Join(problems...)
}

func problemAt(at *ast.Location, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", at.File, at.Row, fmt.Errorf(format, args...))
}

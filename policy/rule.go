package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/protocol/event"
)

const (
	auditMode   = "audit"
	enforceMode = "enforce"
	offMode     = "off" // of a starter rule

	// failedPrefix starts the id of a finding that stands for a rule's failure.
	failedPrefix = "error:"
	maxID        = event.MaxLabel - len(failedPrefix)
)

// rule is one definition of deny, ask, warn, withhold or a setting, as a query of its own.
type rule struct {
	source *ast.Rule
	gate   string
	name   string
	id     string   // for when a result brings none
	query  ast.Body // binds resultVar to each member that the rule adds

	// Whether it audits must be known even when it fails. The mode is either
	// written out, or is the result of modeQuery.
	audits    bool
	modeQuery ast.Body

	computed  bool   // a result may bring another id
	message   string // if it is constant
	grantable string // at most
	floor     bool
	setting   *setting
}

// objections returns the rules of a gate, below a package, that have an outcome.
func (p *program) objections(pkg, gate string) []*rule {
	var rules []*rule
	for _, outcome := range outcomes() {
		rules = append(rules, p.rules(pkg, gate, string(outcome))...)
	}
	return rules
}

// rules returns the rules of one name.
func (p *program) rules(pkg, gate, name string) []*rule {
	var rules []*rule
	for _, source := range p.compiler.GetRulesExact(refTo(pkg, gate, name)) {
		rules = append(rules, newRule(source, gate))
	}
	slices.SortStableFunc(rules, func(a, b *rule) int { return a.source.Location.Compare(b.source.Location) })
	return rules
}

func newRule(source *ast.Rule, gate string) *rule {
	known := aliasesOf(source.Body)
	r := &rule{source: source, gate: gate, name: nameOf(source), query: yielding(source.Body, source.Head.Key)}
	if r.id = plain(textOf(known.field(source.Head.Key, "id")), maxID, ""); r.id == "" {
		r.id, r.computed = derivedID(source.Location), !ast.IsConstant(source.Head.Key.Value)
	}
	message := cmp.Or(known.field(source.Head.Key, "message"), known.expand(source.Head.Key))
	r.message = plain(textOf(message), MaxMessage, "\n\t")
	if gate == toolGate && (r.name == string(event.Deny) || r.name == string(event.Ask)) {
		// The server has only the text to go by, so "self" counts only where it is written out, beside the id.
		grant := known.field(source.Head.Key, "grant")
		if grant != nil && !ast.IsConstant(grant.Value) || r.computed && is(grant, BySelf) {
			grant = nil
		}
		r.grantable = grantableBy(grant)
	}
	if mode := known.field(source.Head.Key, "mode"); mode != nil && r.name != withhold {
		r.audits = is(mode, auditMode)
		if ref, ok := mode.Value.(ast.Ref); ok && ref.IsGround() && ref.HasPrefix(ast.DefaultRootRef) {
			r.modeQuery = yielding(nil, mode)
		}
	}
	return r
}

// derivedID names a rule after its file and its text. It survives edits elsewhere
// in the file, and owes nothing to the message, which may quote a tool call.
func derivedID(at *ast.Location) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(string(at.Text)), " ")))
	return fmt.Sprintf("%s-%x", plain(strings.TrimSuffix(path.Base(at.File), ".rego"), 64, ""), sum[:4])
}

// computesIDs reports whether some rule may yield an id that its head does not show.
func (p *program) computesIDs() bool {
	for _, module := range p.compiler.Modules {
		for _, r := range module.Rules {
			if !isEntry(nameOf(r)) || r.Head.Key == nil || ast.IsConstant(r.Head.Key.Value) {
				continue
			}
			if textOf(aliasesOf(r.Body).field(r.Head.Key, "id")) == "" {
				return true
			}
		}
	}
	return false
}

func (p *program) collectLiterals(data map[string]any) error {
	p.literals = map[ast.String]bool{}
	collect := func(term *ast.Term) bool {
		if text, ok := term.Value.(ast.String); ok && len(text) <= maxID {
			p.literals[text] = true
		}
		return false
	}
	for _, module := range p.compiler.Modules {
		ast.WalkTerms(module, collect)
	}
	value, err := ast.InterfaceToValue(data)
	if err == nil {
		ast.WalkTerms(value, collect)
	}
	return err
}

// finding reads one result of a rule. Whatever its shape, the rule has objected.
func (r *rule) finding(result *ast.Term, literals map[ast.String]bool) Finding {
	f := Finding{Rule: event.Rule{Gate: r.gate, ID: r.id, Outcome: event.Outcome(r.name)}, Grantable: r.grantable}
	message := textOf(result)
	if object, ok := result.Value.(ast.Object); ok {
		message = textOf(object.Get(ast.InternedTerm("message")))
		f.Audit = is(object.Get(ast.InternedTerm("mode")), auditMode)
		if grantableBy(object.Get(ast.InternedTerm("grant"))) == "" {
			f.Grantable = ""
		}
		// Ids are archived without consent to content, so one is taken only if
		// the admin wrote it: it cannot be put together from the input.
		if id := textOf(object.Get(ast.InternedTerm("id"))); literals[ast.String(id)] {
			f.ID = cmp.Or(plain(id, maxID, ""), r.id)
		}
	}
	if f.Message = plain(message, MaxMessage, "\n\t"); f.Message == "" {
		f.Message = "Your organization's rule " + f.ID + " objects to this."
	}
	return f
}

// failed returns the finding that stands for a rule's failure.
func (r *rule) failed(cause error, audit bool) Finding {
	message := fmt.Sprintf("Your organization's rule %s could not be evaluated; tell an administrator. %v", r.id, cause)
	return Finding{
		Rule:    event.Rule{Gate: r.gate, ID: failedPrefix + r.id, Outcome: event.Deny, Audit: audit},
		Message: plain(message, MaxMessage, ""),
	}
}

func categoryOf(result ast.Value) (event.Category, error) {
	name, _ := result.(ast.String)
	categories := event.Categories()
	if at := slices.Index(categories, event.Category(name)); at >= 0 {
		return categories[at], nil
	}
	return "", fmt.Errorf("%.60s is not a category of consent; withhold one of %q", result.String(), categories)
}

// Package detect finds secrets and personal data in text and JSON, for capture, hooks and the gateway alike, and
// replaces them with [REDACTED:kind]. It also knows which files hold credentials, and which bodies are binary.
// Detection is by shape and by context, so it is never perfect; docs/detection.md says how good it is.
//
// Personal data counts if its shape and checksum leave little doubt (personal.go), or if a word beside or above it
// says what it is (labels.go). An administrator can add patterns (custom.go).
//
// For secrets there are two sorts of rule. Patterns are regular expressions: gitleaks' rules, read from its module
// (gitleaks.go), and a few of our own. Readers are code for secrets that only their context gives away: assignments,
// headers, flags, URLs, prose and key blocks (rules.go lists them). Those are then known where they recur (repeat.go).
//
// Go's regexp takes far too long to run two hundred rules on every hook, so text goes through three sieves. One pass
// of an automaton finds the leads, the few letters with which some rule's match must start (automaton.go, leads.go).
// There, a sketch of the pattern says whether a match is possible and how far it could reach (sketch.go). Only then
// is the expression compiled, and run on that window. Leads and sketches are derived from the expressions, so the
// sieves lose nothing, and there is no fixed window for a long token to fall out of.
//
// Text with escapes or terminal colours is searched again with them undone (escape.go). A body that would
// take too long all the same is replaced as a whole (effort.go).
package detect

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Class sorts the kinds of finding.
type Class string

// The classes.
const (
	Secret   Class = "secret"
	Personal Class = "personal"
	Custom   Class = "custom" // an administrator's own pattern
	Opaque   Class = "opaque" // what cannot be searched
)

// Attachment is the one kind of the class Opaque: an image, sound or document in a model request.
// Only the gateway, which knows the shape of a request, reports it.
const Attachment = "attachment"

// Finding is one secret or piece of personal data: the bytes from Start up to End.
type Finding struct {
	Kind       string
	Class      Class
	Start, End int
	// Bare means that it is outside the strings of a JSON document, as a number is. A text in its place needs quotes.
	Bare bool
}

// Detector finds secrets. It is safe for concurrent use. It loads its rules on first use, so keep one.
type Detector struct {
	rules func() *ruleSet
	own   *Patterns
}

// New returns a Detector.
func New() *Detector { return &Detector{rules: sync.OnceValue(loadRules)} }

// With returns a Detector that finds an administrator's patterns too. It shares d's rules, and costs nothing to make.
func (d *Detector) With(own *Patterns) *Detector {
	if own == d.own {
		return d
	}
	return &Detector{rules: d.rules, own: own}
}

// Find returns what s holds, in order and without overlap.
func (d *Detector) Find(s string) []Finding {
	f := finder{ruleSet: d.rules(), own: d.own}
	found := f.find(s, maxEscapeDepth)
	if f.exhausted() {
		return []Finding{unsearched(s)}
	}
	return Repeats(s, found, Learn(nil, s, found))
}

// Text returns s with all that it holds replaced, and how many there were.
func (d *Detector) Text(s string) (string, int) {
	found := d.Find(s)
	if len(found) == 0 {
		return s, 0
	}
	return string(Redact(s, found)), len(found)
}

// merge sorts findings and joins those that overlap, under the kind that says most.
func merge(found []Finding) []Finding {
	if len(found) < 2 {
		return found
	}
	slices.SortFunc(found, func(a, b Finding) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, strings.Compare(a.Kind, b.Kind))
	})
	merged := found[:1]
	for _, f := range found[1:] {
		last := &merged[len(merged)-1]
		if f.Start >= last.End {
			merged = append(merged, f)
			continue
		}
		last.End = max(last.End, f.End)
		if vagueness(f) < vagueness(*last) && last.Kind != kindPrivateKey {
			last.Kind, last.Class = f.Kind, f.Class
		}
	}
	return merged
}

// vagueness also puts the classes in order: what is both a secret and an address has to count as a secret.
func vagueness(f Finding) int {
	switch {
	case f.Class == Custom:
		return 3
	case f.Kind == kindEmail || f.Kind == kindPhone:
		return 5
	case f.Class == Personal:
		return 4
	case f.Kind == kindGeneric:
		return 2
	case slices.Contains([]string{kindPassword, kindSecret, kindToken, kindAuthorization, kindCookie}, f.Kind):
		return 1
	}
	return 0
}

// Package detect finds secrets in text and JSON and replaces them with [REDACTED:kind]. It also knows which files
// hold credentials, and which bodies are binary. Detection is by shape and by context, so it is never perfect.
//
// There are two sorts of rule. Patterns are regular expressions: gitleaks' rules, read from its module (gitleaks.go),
// and a few of our own. Readers are code for secrets that only their context gives away: assignments, headers, flags,
// URLs, prose and key blocks (rules.go lists them).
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

// Finding is one secret: the bytes from Start up to End.
type Finding struct {
	Kind       string
	Start, End int
}

// Detector finds secrets. It is safe for concurrent use. It loads its rules on first use, so keep one.
type Detector struct {
	rules func() *ruleSet
}

// New returns a Detector.
func New() *Detector { return &Detector{rules: sync.OnceValue(loadRules)} }

// Find returns the secrets in s, in order and without overlap.
func (d *Detector) Find(s string) []Finding {
	f := finder{ruleSet: d.rules()}
	found := f.find(s, maxEscapeDepth)
	if f.exhausted() {
		return []Finding{{kindUnsearched, 0, len(s)}}
	}
	return found
}

// Text returns s with its secrets replaced, and how many there were.
func (d *Detector) Text(s string) (string, int) {
	found := d.Find(s)
	if len(found) == 0 {
		return s, 0
	}
	return string(redact(s, found, nil)), len(found)
}

const placeholderStart = "[REDACTED:"

// redact replaces findings. Those for which quote holds become JSON strings.
func redact(s string, found []Finding, quote map[int]bool) []byte {
	out, done := make([]byte, 0, len(s)), 0
	for _, f := range found {
		placeholder := placeholderStart + f.Kind + "]"
		if quote[f.Start] {
			placeholder = `"` + placeholder + `"`
		}
		out = append(append(out, s[done:f.Start]...), placeholder...)
		done = f.End
	}
	return append(out, s[done:]...)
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
		if vagueness(f.Kind) < vagueness(last.Kind) && last.Kind != kindPrivateKey {
			last.Kind = f.Kind
		}
	}
	return merged
}

func vagueness(kind string) int {
	switch kind {
	case kindGeneric:
		return 2
	case kindPassword, kindSecret, kindToken, kindAuthorization, kindCookie:
		return 1
	}
	return 0
}

package authoring

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"halofy-agent/policy/bundle"
)

// inAudit follows an outcome that is recorded and not enforced.
const inAudit = " (audit)"

// Difference is how a draft differs from a published folder.
type Difference struct {
	Rules []RuleChange `json:"rules"`
	Files []string     `json:"files"` // those that differ
	Patch string       `json:"diff"`  // unified
}

// RuleChange is a rule that is added, removed or changed. It has also changed if
// a helper, setting or piece of data that it uses has.
type RuleChange struct {
	Change string `json:"change"`
	ID     string `json:"id,omitempty"` // absent if the rule has none written out
	Place
	// Before and After are its effect, such as "deny" or "deny (audit)".
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Diff compares two layers.
func Diff(ctx context.Context, published, draft bundle.Layer) (Difference, error) {
	d := Difference{Rules: []RuleChange{}, Files: []string{}}
	before, err := outline(ctx, published.Source)
	if err != nil {
		return d, fmt.Errorf("the published policy does not compile in this version of halofyctl: %w", err)
	}
	after, err := outline(ctx, draft.Source)
	if err != nil {
		return d, err
	}
	// Rules that are the same pair off first, since several may share an id.
	before = slices.DeleteFunc(before, func(old *rule) bool {
		return take(&after, func(r *rule) bool {
			return r.sum == old.sum && r.effect(draft.Audit) == old.effect(published.Audit)
		}) != nil
	})
	for _, r := range after {
		change := RuleChange{Change: "added", ID: r.id, Place: r.Place, After: r.effect(draft.Audit)}
		if old := take(&before, r.succeeds); old != nil {
			change.Change, change.Before = "changed", old.effect(published.Audit)
		}
		d.Rules = append(d.Rules, change)
	}
	for _, old := range before {
		d.Rules = append(d.Rules,
			RuleChange{Change: "removed", ID: old.id, Place: old.Place, Before: old.effect(published.Audit)})
	}
	// One id may have several definitions, which is of no interest where they change alike.
	seen := map[RuleChange]bool{}
	d.Rules = slices.DeleteFunc(d.Rules, func(c RuleChange) bool {
		c.Place = Place{}
		repeats := c.ID != "" && seen[c]
		seen[c] = true
		return repeats
	})
	d.compareFiles(published.Source, draft.Source)
	return d, nil
}

// take removes the first rule that matches, and returns it.
func take(rules *[]*rule, matches func(*rule) bool) *rule {
	at := slices.IndexFunc(*rules, matches)
	if at < 0 {
		return nil
	}
	taken := (*rules)[at]
	*rules = slices.Delete(*rules, at, at+1)
	return taken
}

func (r *rule) succeeds(old *rule) bool {
	return r.gate == old.gate && r.id == old.id && (r.id != "" || r.Place == old.Place || r.sum == old.sum)
}

// effect words what a rule does, in a layer that may be in audit mode as a whole.
func (r *rule) effect(layerAudits bool) string {
	switch {
	case r.builtIn && r.mode == "off":
		return r.mode
	case layerAudits && !r.fixed && r.name != withhold && !r.setting:
		return r.name + inAudit
	case r.mode == enforced:
		return r.name
	}
	return r.name + " (" + r.mode + ")"
}

func (d *Difference) compareFiles(published, draft bundle.Source) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(published)), maps.Keys(draft))
	slices.Sort(names)
	label := func(side string, src bundle.Source, name string) string {
		if _, has := src[name]; !has {
			return "/dev/null"
		}
		return side + "/" + name
	}
	var patch strings.Builder
	for _, name := range slices.Compact(names) {
		text := udiff.Unified(label("published", published, name), label("draft", draft, name),
			string(published[name]), string(draft[name]))
		if patch.WriteString(text); text != "" {
			d.Files = append(d.Files, name)
		}
	}
	d.Patch = patch.String()
}

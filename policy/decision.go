package policy

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"halofy-agent/protocol/event"
)

// MaxMessage is the longest message of a finding, in bytes.
const MaxMessage = 2000

// Decision is policy's answer to a Question.
type Decision struct {
	// Outcome is that of the most severe enforced finding that no grant lifts.
	Outcome event.Outcome
	// Findings has the enforced before the audited, and then the most severe first.
	Findings []Finding
	// Withhold lists what must not be captured, whatever was consented to.
	Withhold []event.Category
	// Capture is how much of the rest is. Unless it is Metadata or Nothing, all of it is.
	Capture event.Level
	// Staged means that the release's Stage covers the person.
	Staged bool
}

// Finding is one rule's objection. Its Rule is free of content; its Message is not.
type Finding struct {
	event.Rule
	Message string
	// Grantable is who may approve a grant for it: ByAdmin, BySelf, or empty for no one.
	Grantable string
	// Incidental means that it objects to a secret or personal data in this very step.
	Incidental bool
}

// stands reports whether a finding has any effect.
func (f Finding) stands() bool { return !f.Audit && f.Grant == "" }

// Message returns what the enforced findings that no grant lifts have to say to the person.
func (d Decision) Message() string {
	var lines []string
	for _, finding := range d.Findings {
		if finding.stands() {
			lines = append(lines, finding.Message)
		}
	}
	return strings.Join(slices.Compact(lines), "\n")
}

// verdict is what some rules found, in no order.
type verdict struct {
	findings []Finding
	withhold []event.Category
	level    event.Level // the least that a rule captures, or "" if none says
	settings settings    // those that the rules set
	failure  error       // of the first enforced rule that failed
	fleeting bool        // it might be different in the same situation, as when a rule failed
}

func (v *verdict) add(other verdict) {
	v.findings = append(v.findings, other.findings...)
	v.withhold = append(v.withhold, other.withhold...)
	v.level = v.level.Least(other.level)
	v.failure = cmp.Or(v.failure, other.failure)
}

// decision sorts and joins the findings. Its outcome is left for grants to settle.
func (v verdict) decision() Decision {
	slices.Sort(v.withhold)
	slices.SortFunc(v.findings, byWeight)
	d := Decision{Outcome: event.Allow, Withhold: slices.Compact(v.withhold), Capture: v.level}

	said := map[Finding]bool{} // by more than one layer, and if enforced then first
	for _, finding := range v.findings {
		if finding.Audit {
			finding.Grantable = ""
		}
		// A rule that objects several times, once per path say, is one finding.
		last := len(d.Findings) - 1
		again := last >= 0 && d.Findings[last].Rule == finding.Rule
		if again {
			d.Findings[last].Grantable = slices.MinFunc([]string{d.Findings[last].Grantable, finding.Grantable}, byEase)
		}
		words := Finding{Rule: finding.Rule, Message: finding.Message}
		words.Audit = false
		switch {
		case said[words]:
		case again && len(d.Findings[last].Message)+len(finding.Message) < MaxMessage:
			d.Findings[last].Message += "\n" + finding.Message
		case !again && len(d.Findings) < event.MaxRules:
			d.Findings = append(d.Findings, finding)
		}
		said[words] = true
	}
	return d
}

func byWeight(a, b Finding) int {
	if a.Audit != b.Audit {
		if a.Audit {
			return 1
		}
		return -1
	}
	return cmp.Or(
		slices.Index(outcomes(), a.Outcome)-slices.Index(outcomes(), b.Outcome),
		slices.Index(gates(), a.Gate)-slices.Index(gates(), b.Gate),
		strings.Compare(a.ID, b.ID),
		strings.Compare(a.Message, b.Message),
	)
}

// plain returns a copy of at most limit bytes of text, in which no character can
// drive a terminal. Those in keep are spared.
func plain(text string, limit int, keep string) string {
	text = strings.ToValidUTF8(text[:min(len(text), limit)], "")
	return strings.Clone(strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			return ' '
		}
		return r
	}, text)))
}

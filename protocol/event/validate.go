package event

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxContent is the most content that one event carries, in bytes.
	MaxContent = 2 << 20
	// MaxLabel is the longest name or id in an event's metadata, in bytes.
	MaxLabel = 256
	// MaxRules is the most rules that one receipt names.
	MaxRules = 64
	// MaxKinds is the most kinds of finding that one event names. Fewer than that exist.
	MaxKinds = 512
	// MaxTokens is far above any model's context, and keeps sums from overflowing.
	MaxTokens = 1 << 32
)

// Types lists every type of event.
func Types() []Type {
	return []Type{SessionStart, Prompt, Reply, ToolCall, ToolResult, Usage, Compaction, SessionEnd, Decision, Gap}
}

// Size returns how many bytes of content c holds.
func (c *Content) Size() int {
	if c == nil {
		return 0
	}
	return len(c.Text) + len(c.Input) + len(c.Output) + len(c.Project) + len(c.Home)
}

// Validate reports why e can never be archived, or nil.
func (e *Event) Validate() error {
	switch {
	case e.ID == "":
		return errors.New("it has no id")
	case !slices.Contains(Types(), e.Type):
		return fmt.Errorf("its type %.40q is unknown", e.Type)
	case e.Time.Before(time.Unix(0, 0)) || e.Time.Year() > 2200:
		return errors.New("its time is missing or absurd")
	case e.Content.Size() > MaxContent:
		return fmt.Errorf("its content is over %d bytes", MaxContent)
	case (e.Type == Usage) != (e.Tokens != nil):
		return errors.New("token counts belong in usage events, and only there")
	case (e.Type == Gap) != (e.Missing != nil):
		return errors.New("a reason for a gap belongs in gap events, and only there")
	case (e.Type == Gap || e.Type == Usage) && e.Content != nil:
		return fmt.Errorf("a %s event holds no content", e.Type)
	case e.Receipt != nil && len(e.Receipt.Rules) > MaxRules:
		return fmt.Errorf("its receipt names over %d rules", MaxRules)
	case len(e.Redacted) > MaxKinds || e.Receipt != nil && len(e.Receipt.Found) > MaxKinds:
		return fmt.Errorf("it names over %d kinds of finding", MaxKinds)
	case e.Tokens != nil && !e.Tokens.plausible():
		return errors.New("its token counts are negative or absurd")
	case slices.ContainsFunc(e.labels(), NotLabel):
		return fmt.Errorf("a name or id is over %d bytes, or is not printable text", MaxLabel)
	}
	return nil
}

func (t *Tokens) plausible() bool {
	counts := []int64{t.Input, t.CacheRead, t.CacheWrite, t.CacheWrite1h, t.Output, t.Reasoning}
	return slices.Min(counts) >= 0 && slices.Max(counts) <= MaxTokens
}

func (e *Event) labels() []string {
	labels := []string{e.ID, e.Host, e.HostVersion, e.Session, e.Turn, e.Agent, e.Model, e.Mode, e.Permission, e.Cause}
	if t := e.Tool; t != nil {
		labels = append(labels, t.Name, string(t.Kind), t.Call)
	}
	if t := e.Tokens; t != nil {
		labels = append(labels, t.Provider, t.Billing)
	}
	if m := e.Missing; m != nil {
		labels = append(labels, string(m.Reason), string(m.Of), m.Event, m.Digest)
	}
	if r := e.Receipt; r != nil {
		labels = append(labels, string(r.Outcome))
		for _, rule := range r.Rules {
			labels = append(labels, rule.Gate, rule.ID, string(rule.Outcome), rule.Grant)
		}
		for _, found := range r.Found {
			labels = append(labels, found.Kind, found.Class, string(found.Place), string(found.Action))
		}
	}
	for kind := range e.Redacted {
		labels = append(labels, kind)
	}
	return labels
}

// IsLabel reports whether s is short, printable text, as every name and id must be.
func IsLabel(s string) bool {
	return len(s) <= MaxLabel && utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

// NotLabel is the opposite of IsLabel, for finding one in a list.
func NotLabel(s string) bool { return !IsLabel(s) }

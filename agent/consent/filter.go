package consent

import (
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Filter reports whether e may be recorded under c, and takes away its content,
// or how it was paid for, if c does not cover that.
func Filter(c protocol.Consent, e *event.Event) bool {
	if e.Content != nil && !c.Shares(e) {
		e.Content = nil
	}
	if e.Tokens != nil && e.Tokens.Billing != "" && !c.Covers(e.Host, event.Subscription) {
		tokens := *e.Tokens
		tokens.Billing, e.Tokens = "", &tokens
	}
	return c.Permits(e)
}

// Without returns c less some categories.
func Without(c protocol.Consent, withheld []event.Category) protocol.Consent {
	if len(withheld) > 0 {
		c.Categories = slices.DeleteFunc(slices.Clone(c.Categories), func(category event.Category) bool {
			return slices.Contains(withheld, category)
		})
	}
	return c
}

// Within returns the part of c that is also in ceiling.
func Within(c, ceiling protocol.Consent) protocol.Consent {
	c.Hosts = slices.DeleteFunc(slices.Clone(c.Hosts), func(host string) bool {
		return !slices.Contains(ceiling.Hosts, host)
	})
	return Without(c, Without(c, ceiling.Categories).Categories)
}

// Live filters an event that is happening now. It does not ask the clock, which
// may have been set back to before the consent or the pause.
func (h History) Live(e *event.Event) bool {
	now := h.Now()
	return !now.excludes(e) && Filter(now.Consent, e)
}

// Past filters an event that is read after the fact. It must have been allowed
// at its own time, and not withdrawn since, even if it was then given again.
func (h History) Past(e *event.Event) bool {
	then := h.At(e.Time)
	for _, p := range slices.Backward(h) {
		if !Filter(p.Consent, e) {
			return false
		}
		if !p.From.After(e.Time) {
			break
		}
	}
	return !then.excludes(e) && Filter(then.Consent, e)
}

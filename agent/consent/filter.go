package consent

import (
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Permits reports whether e may be recorded under c, if only as metadata.
func Permits(c protocol.Consent, e *event.Event) bool {
	return slices.ContainsFunc(e.Needs(), func(need event.Category) bool { return c.Covers(e.Host, need) })
}

// Shares reports whether e may keep its content under c.
func Shares(c protocol.Consent, e *event.Event) bool {
	return !slices.ContainsFunc(e.ContentNeeds(), func(need event.Category) bool { return !c.Covers(e.Host, need) })
}

// Filter reports whether e may be recorded under c, and takes away its content
// if c does not cover that.
func Filter(c protocol.Consent, e *event.Event) bool {
	if e.Content != nil && !Shares(c, e) {
		e.Content = nil
	}
	return Permits(c, e)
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

// Live filters an event that is happening now. It does not ask the clock, which
// may have been set back to before the consent or the pause.
func (h History) Live(e *event.Event) bool {
	now := h.Now()
	return !now.Suspended(e.Host) && Filter(now.Consent, e)
}

// Past filters an event that is read after the fact. It must have been allowed
// at its own time, and not withdrawn since.
func (h History) Past(e *event.Event) bool {
	then := h.At(e.Time)
	return !then.Suspended(e.Host) && Filter(then.Consent, e) && Filter(h.Now().Consent, e)
}

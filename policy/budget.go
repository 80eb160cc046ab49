package policy

import (
	"time"

	"halofy-agent/protocol"
)

// describeBudget gives the facts about limits. Spend that is not known is zero, so
// that no rule acts on the figures of an earlier period.
func (f *facts) describeBudget(o object) {
	o.flag("known", f.budget.Known)
	o.flag("failed", f.budget.Failed)
	o.number("failing_seconds", int64(f.budget.Failing/time.Second))
	o.flag("metered", f.budget.Metered)
	o.text("billing", f.budget.Billing)
	nestEach(o, "limits", f.budget.Limits, func(o object, b protocol.Balance) {
		if !f.budget.Known {
			b = protocol.Balance{Limit: b.Limit, Zone: b.Zone}
		}
		o.text("id", b.ID)
		o.text("scope", b.Scope)
		o.flag("each", b.Each)
		o.text("per", b.Per)
		o.flag("api_key_only", b.APIKeyOnly)
		o.flag("warn_only", b.WarnOnly)
		o.number("grace_seconds", b.Grace)
		o.number("unpriced", int64(b.Unpriced))
		o.text("zone", b.Zone)
		if b.Resets.IsZero() {
			o.text("resets", "")
		} else if o.wants("resets") {
			o.text("resets", b.Resets.Format(time.RFC3339))
		}
		nestEach(o, "caps", capsOf(b), describeCap)
	})
}

// ceiling is one of the amounts that a limit caps.
type ceiling struct {
	unit                     string
	allowed, spent, reserved int64
}

func capsOf(b protocol.Balance) []ceiling {
	var caps []ceiling
	if b.Micros != nil {
		caps = append(caps, ceiling{"micros", *b.Micros, b.Spent.Micros, b.Reserved.Micros})
	}
	if b.Tokens != nil {
		caps = append(caps, ceiling{"tokens", *b.Tokens, b.Spent.Tokens, b.Reserved.Tokens})
	}
	return caps
}

func describeCap(o object, c ceiling) {
	o.text("unit", c.unit)
	o.number("allowed", c.allowed)
	o.number("spent", c.spent)
	o.number("reserved", c.reserved)
	o.number("left", c.allowed-c.spent)
}

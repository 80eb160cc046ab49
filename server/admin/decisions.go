package admin

import (
	"time"

	"halofy-agent/protocol/event"
)

// Effect is what came of a rule's objection.
type Effect string

// The effects. The last three are those of a rule in audit mode, which stops nothing.
const (
	Denied    Effect = "denied"
	Asked     Effect = "asked"
	Warned    Effect = "warned"
	Granted   Effect = "granted" // a grant let the call through
	WouldDeny Effect = "would-deny"
	WouldAsk  Effect = "would-ask"
	WouldWarn Effect = "would-warn"
)

// Effects lists the effects.
func Effects() []Effect {
	return []Effect{Denied, Asked, Warned, Granted, WouldDeny, WouldAsk, WouldWarn}
}

// EffectOf returns what came of one rule of a receipt.
func EffectOf(r event.Rule) Effect {
	enforced, audited := Warned, WouldWarn
	switch r.Outcome {
	case event.Deny:
		enforced, audited = Denied, WouldDeny
	case event.Ask:
		enforced, audited = Asked, WouldAsk
	}
	switch {
	case r.Audit:
		return audited
	case r.Grant != "":
		return Granted
	}
	return enforced
}

// Audits reports whether e is the effect of a rule in audit mode.
func (e Effect) Audits() bool { return e == WouldDeny || e == WouldAsk || e == WouldWarn }

// DecisionQuery selects decisions. An empty field selects all.
type DecisionQuery struct {
	Person string `json:"person,omitempty"`
	Team   string `json:"team,omitempty"`
	Rule   string `json:"rule,omitempty"`
	Effect Effect `json:"effect,omitempty"`
}

// Decision is one rule's objection to one prompt or tool call. It holds no content.
type Decision struct {
	Event        string    `json:"event"`
	Time         time.Time `json:"time"`
	Gate         string    `json:"gate"`
	Rule         string    `json:"rule"`
	Effect       Effect    `json:"effect"`
	Revision     int64     `json:"revision"`
	Person       string    `json:"person"`
	Team         string    `json:"team"`
	Host         string    `json:"host"`
	Tool         string    `json:"tool,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
}

// RuleDays is for how many days before today, in UTC, a RuleCount counts.
const RuleDays = 7

// RuleCounts has the highest count first, unless it is a page.
type RuleCounts struct {
	Rules []RuleCount `json:"rules"`
	Next  string      `json:"next,omitempty"`
}

// RuleCount is how often a rule had one effect, today and in the RuleDays before.
type RuleCount struct {
	Gate   string `json:"gate"`
	Rule   string `json:"rule"`
	Effect Effect `json:"effect"`
	Times  int64  `json:"times"`
}

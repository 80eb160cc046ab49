package dialect

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Reply is what a hook prints. Some hosts discard a reply that has one key they do
// not know, so only what is set gets written.
type Reply struct {
	Continue      *bool    `json:"continue,omitempty"`
	StopReason    string   `json:"stopReason,omitempty"`
	SystemMessage string   `json:"systemMessage,omitempty"`
	Decision      string   `json:"decision,omitempty"`
	Reason        string   `json:"reason,omitempty"`
	Specific      Specific `json:"hookSpecificOutput,omitzero"`
}

// Specific is the part of a Reply that belongs to one event.
type Specific struct {
	Event          string        `json:"hookEventName"`
	Permission     event.Outcome `json:"permissionDecision,omitempty"`
	Reason         string        `json:"permissionDecisionReason,omitempty"`
	Context        string        `json:"additionalContext,omitempty"`
	SuppressPrompt bool          `json:"suppressOriginalPrompt,omitempty"`
}

// Refuses reports whether v stops the action at h, at least until the person agrees.
func Refuses(h hosts.Hook, v hosts.Verdict) bool {
	return (v.Outcome == event.Deny || v.Outcome == event.Ask) &&
		(h.Moment == hosts.BeforePrompt || h.Moment == hosts.BeforeTool)
}

// Word returns the reply that carries out v. No host can ask about a prompt, so
// that blocks it. Where nothing can be refused, a refusal is only shown.
func Word(h hosts.Hook, v hosts.Verdict) Reply {
	switch {
	case Refuses(h, v) && h.Moment == hosts.BeforeTool:
		return Reply{Specific: Specific{Event: PreToolUse, Permission: v.Outcome, Reason: Reason(v)}}
	case Refuses(h, v):
		return Reply{Decision: "block", Reason: Reason(v)}
	case v.Outcome == event.Allow || h.Moment == hosts.Ending:
		return Reply{}
	default:
		return Reply{SystemMessage: printable(v.Message)}
	}
}

// Ending returns r with the request to end the turn, and v's message as the reason.
func (r Reply) Ending(v hosts.Verdict) Reply {
	r.Continue, r.StopReason = new(false), Reason(v)
	return r
}

// Output prints r. The zero Reply is silence.
func (r Reply) Output() hosts.Output {
	if r == (Reply{}) {
		return hosts.Output{}
	}
	text, _ := json.Marshal(r) // strings and a bool cannot fail
	return hosts.Output{Stdout: append(text, '\n')}
}

// Reason returns the message of a refusal. It is never empty, because some hosts
// run an action that is refused without one.
func Reason(v hosts.Verdict) string {
	return cmp.Or(printable(v.Message), "Your organization's policy does not allow this.")
}

// printable keeps a message, which may quote a tool's arguments, from steering
// the terminal that shows it.
func printable(message string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, message))
}

package plugin

import (
	"encoding/json"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// answer is Answer in relay.js.
type answer struct {
	Outcome event.Outcome `json:"outcome"`
	Message string        `json:"message"`
	Stop    bool          `json:"stop,omitempty"`
}

// Answer words a verdict for a body. Its outcome is "deny" only for a prompt or a
// tool call, and "ask" only for a tool call; anywhere else a refusal is a warning.
// It says stop only with a refusal or at a Hook.Result.
func Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	a := answer{Outcome: event.Warn, Message: dialect.Word(h, v).SystemMessage}
	switch refuses := dialect.Refuses(h, v); {
	case refuses && v.Outcome == event.Ask && h.Moment == hosts.BeforeTool && !v.Stop:
		a = answer{Outcome: event.Ask, Message: dialect.Reason(v)}
	case refuses:
		a = answer{Outcome: event.Deny, Message: dialect.Reason(v), Stop: v.Stop}
	case v.Stop && h.Result:
		a.Message, a.Stop = dialect.Reason(v), true
	case a.Message == "":
		return hosts.Output{}
	}
	text, _ := json.Marshal(a) // strings and a bool cannot fail
	return hosts.Output{Stdout: append(text, '\n')}
}

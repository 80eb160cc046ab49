package claudecode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// denialKey is in the result of a call that was refused or interrupted, which no hook reports.
const denialKey = "toolDenialKind"

// maxCalls is well above what a model asks for in one response. A call beyond it
// that is refused has a gap for its result.
const maxCalls = 64

// call is a tool call of the latest response, without its arguments.
type call struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Turn  string    `json:"turn,omitempty"`
	Since time.Time `json:"since"`
}

// remember notes the calls in a row, since a result does not name its tool.
func (p *parser) remember(r *row, m *message) {
	if p.copied(r) { // copies may be written between a call and its result
		return
	}
	if m.id.Str != p.Response.ID {
		p.Calls = nil
	}
	for _, block := range m.content.ForEach {
		if block.Get("type").Str == "tool_use" && len(p.Calls) < maxCalls {
			p.Calls = append(p.Calls, call{hosts.Label(block.Get("id")), hosts.Label(block.Get("name")), p.Turn, r.time})
		}
	}
}

// refusal returns the failed result of a call that the person or the host's own
// permissions stopped. Its output is only the kind of refusal: the message may
// quote the arguments, and a rule that withholds them could not be applied here.
func (p *parser) refusal(at event.Event, r *row, line gjson.Result) []hosts.Record {
	kind, block := line.Get(denialKey).Str, r.message.Get("content.0")
	// A hook's denial is of this kind too, and has a decision in place of a result.
	byHook := kind == "permission-rule" && !strings.HasPrefix(block.Get("content").Str, "Permission to use ")
	id := hosts.Label(block.Get("tool_use_id"))
	if kind == "" || id == "" || byHook || p.copied(r) {
		return nil
	}
	i := slices.IndexFunc(p.Calls, func(c call) bool { return c.ID == id })
	if i < 0 {
		return []hosts.Record{hosts.Unreadable(at, event.ToolResult, r.uuid)}
	}

	called, result := p.Calls[i], at
	result.Turn = cmp.Or(called.Turn, at.Turn) // if the host was killed, the result is written in a later turn
	tool := event.Call{Name: called.Name, Kind: Host{}.Describe(called.Name, nil).Kind}
	result.Type, result.Content = event.ToolResult, &event.Content{Output: []byte(line.Get("{" + denialKey + "}").Raw)}
	result.Tool = &event.Tool{Name: tool.Name, Kind: tool.Kind, Call: id, Failed: true}
	records := []hosts.Record{{
		Event: result, Native: hosts.CallID(p.session, p.agent, result.Turn, id), Call: &tool, Since: called.Since,
	}}
	if line.Get("userFeedback").Str != "" { // what to do instead, which passes no hook either
		records = append(records, hosts.Unreadable(at, event.Prompt, r.uuid))
	}
	return records
}

// begin reads the head of a file. A fork's copies keep their times, but follow a
// sign of its own first prompt: a row of the queue, or the latest of the snapshots.
func (p *parser) begin(r *row, line gjson.Result) {
	p.Began = slices.MaxFunc([]time.Time{p.Began, r.time, line.Get("snapshot.timestamp").Time()}, time.Time.Compare)
	p.Timed = !r.time.IsZero()
}

// copied reports whether a row came from another session. A fork gives its copies
// its own session and turn, and so they would get a Native of their own.
func (p *parser) copied(r *row) bool { return r.branched || r.time.Before(p.Began) }

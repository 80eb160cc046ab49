package claudecode

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// A command that the person types after "!" fires no hook. Once it has ended, the
// host writes two rows together: the command, and then its output.
const (
	inputTag  = "<bash-input>"
	stdoutTag = "<bash-stdout>"
	stderrTag = "<bash-stderr>"
)

// typed is a command of the person's own, whose output is in the next row.
type typed struct {
	ID    string    `json:"id"` // of its row, which a fork keeps
	Since time.Time `json:"since"`

	call *event.Call // content, and so lost if the read ends between the two rows
}

// command returns the call in a row, if the person typed one.
func (p *parser) command(at event.Event, r *row, line gjson.Result) []hosts.Record {
	script, ok := strings.CutPrefix(r.message.Get("content").Str, inputTag)
	if !ok || line.Get("promptSource").Exists() { // a prompt may begin with the tag too
		return nil
	}
	input, _ := json.Marshal(map[string]string{"command": strings.TrimSuffix(script, "</bash-input>")})
	p.Typed = typed{ID: r.uuid, Since: r.time, call: new(Host{}.Describe("Bash", input))}
	at.Type, at.Content = event.ToolCall, &event.Content{Input: input}
	return []hosts.Record{p.Typed.record(at)}
}

// result reads the row after the command's. Without the command, nobody could tell
// a credential file's content from any other, so there is then a gap.
func (t typed) result(at event.Event, text string) hosts.Record {
	if t.call == nil || !strings.HasPrefix(text, stdoutTag) && !strings.HasPrefix(text, stderrTag) {
		return hosts.Unreadable(at, event.ToolResult, t.ID)
	}
	stdout, stderr, _ := strings.Cut(text, stderrTag)
	plain := strings.NewReplacer(
		stdoutTag, "", "</bash-stdout>", "", "</bash-stderr>", "", "&lt;", "<", "&gt;", ">", "&amp;", "&")
	stdout, stderr = plain.Replace(stdout), plain.Replace(stderr)
	output, _ := json.Marshal(map[string]string{"stdout": stdout, "stderr": stderr})
	at.Type, at.Content = event.ToolResult, &event.Content{Output: output}
	result := t.record(at)
	// There is no exit status, but all that a failed command printed is given as stderr,
	// and one that succeeded in silence gets a remark as stdout.
	result.Event.Tool.Failed, result.Since = stdout == "", t.Since
	return result
}

func (t typed) record(e event.Event) hosts.Record {
	e.Cause, e.Tool = hosts.Typed, &event.Tool{Name: t.call.Name, Kind: t.call.Kind, Call: t.ID}
	return hosts.Record{Event: e, Native: t.ID, Call: t.call}
}

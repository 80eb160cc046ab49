package claudecode

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// parser reads replies, usage, and what no hook tells of tools. A response is one
// row for each block of its content, and a fork copies rows with their uuid and
// message id, so the Native of neither a reply nor usage involves the session.
type parser struct {
	Turn     string   `json:"turn,omitempty"`
	Response response `json:"response,omitzero"`
	// Compacted is the time of the latest compaction.
	Compacted time.Time `json:"compacted,omitzero"`
	// Began is when the file's own first turn began, which is settled once a row is Timed.
	Began time.Time `json:"began,omitzero"`
	Timed bool      `json:"timed,omitempty"`
	Calls []call    `json:"calls,omitempty"`
	Typed typed     `json:"typed,omitzero"`

	session, agent string

	narrow     bool
	note       hosts.Note
	usage      []byte // as the latest response was last given, if narrow
	closed     bool   // no row since the latest total has had a time
	delegating bool   // the latest response started a subagent
}

// NewParser returns a parser for the start of a transcript.
func (Host) NewParser(session, agent string) hosts.Parser {
	return &parser{session: session, agent: agent}
}

// Narrow leaves out replies and tools.
func (p *parser) Narrow() { p.narrow = true }

// headSize covers the keys that precede a row's message, and the start of that.
const headSize = 256

// agentCall is in a response that starts a subagent.
const agentCall = `Agent"`

// Wants passes over ordinary tool results and attachments, which are most of a transcript.
func (p *parser) Wants(line []byte) bool {
	head := line[:min(len(line), headSize)]
	// Before the first brace within the row, every key is its own.
	keys, _, _ := bytes.Cut(head[1:], []byte("{"))
	has := func(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }
	switch {
	case p.narrow && p.closed, !p.narrow && !p.Timed:
		return true
	case has(keys, `"type":"user"`):
		return p.Turn == "" || p.delegating || has(keys, `"promptId"`) && !has(keys, p.Turn) ||
			!p.narrow && (p.Typed.ID != "" || has(line, inputTag) || has(line, denialKey))
	case bytes.HasSuffix(keys, []byte(`"attachment":`)):
		return false
	case len(p.usage) > 0 && has(head, p.Response.ID) && !has(line, agentCall) && repeats(line, p.usage):
		return false
	default:
		return has(keys, totalRow) || has(keys, compactionRow) || has(keys, `"promptId"`) || has(line, `assistant"`)
	}
}

// repeats reports whether the usage near the end of a line is that text.
func repeats(line, usage []byte) bool {
	const key, tailSize = `"usage":`, 2 << 10
	_, rest, _ := bytes.Cut(line[max(len(line)-tailSize, 0):], []byte(key))
	return bytes.HasPrefix(rest, usage)
}

// row is a line of a transcript.
type row struct {
	kind, subtype, uuid, request string
	time                         time.Time
	version, turn                gjson.Result
	message, result              gjson.Result
	apiError                     bool
	branched                     bool // it says that it is a copy from another session
}

// message is the model's part of a row.
type message struct {
	id, model, content, usage gjson.Result
	stopped                   bool
}

// Parse returns the records in a row.
func (p *parser) Parse(line gjson.Result) ([]hosts.Record, bool) {
	r := readRow(line)
	if !p.narrow && !p.Timed {
		p.begin(&r, line)
	}
	if r.kind == "user" {
		p.Turn = cmp.Or(hosts.Label(r.turn), p.Turn)
	}
	switch ok := p.observe(&r, line); {
	case r.kind == "user" && !p.narrow:
		return p.unhooked(&r, line)
	case r.kind != "assistant" || r.apiError:
		return nil, ok
	}
	m := readMessage(r.message)
	if m.model.Str == "<synthetic>" { // the host's own words
		return nil, true
	}
	if r.time.IsZero() || r.uuid == "" || !m.content.Exists() {
		return nil, false
	}

	at := event.Event{Time: r.time, HostVersion: hosts.Label(r.version), Turn: p.Turn, Model: hosts.Label(m.model)}
	if p.narrow {
		p.delegating = p.delegating && m.id.Str == p.Response.ID || strings.Contains(m.content.Raw, agentCall)
		if p.usage = p.usage[:0]; m.stopped && m.id.Exists() { // so that further rows of it can be passed over
			p.usage = append(p.usage, m.usage.Raw...)
		}
		return p.meter(nil, at, &r, &m), true
	}
	p.remember(&r, &m)
	var records []hosts.Record
	if text := hosts.Text(m.content, "\n\n"); strings.TrimSpace(text) != "" {
		reply := at
		reply.Type, reply.Content = event.Reply, &event.Content{Text: text}
		records = append(records, hosts.Record{Event: reply, Native: r.uuid})
	}
	return p.meter(records, at, &r, &m), true
}

// unhooked returns what a user's row tells of tools that no hook does.
func (p *parser) unhooked(r *row, line gjson.Result) (records []hosts.Record, ok bool) {
	at := event.Event{Time: r.time, HostVersion: hosts.Label(r.version), Turn: p.Turn}
	if p.Typed.ID != "" {
		records, p.Typed = append(records, p.Typed.result(at, r.message.Get("content").Str)), typed{}
	}
	records = slices.Concat(records, p.command(at, r, line), p.refusal(at, r, line))
	return records, len(records) == 0 || !r.time.IsZero() && r.uuid != ""
}

func readRow(line gjson.Result) (r row) {
	for key, value := range line.ForEach {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "subtype":
			r.subtype = value.Str
		case "uuid":
			r.uuid = hosts.Label(value)
		case "requestId":
			r.request = value.Str
		case "timestamp":
			r.time, _ = time.Parse(time.RFC3339, value.Str) // or zero, as if it had none
		case "version":
			r.version = value
		case "promptId":
			r.turn = value
		case "message":
			r.message = value
		case "toolUseResult":
			r.result = value
		case "isApiErrorMessage":
			r.apiError = value.Bool()
		case "forkedFrom":
			r.branched = value.IsObject()
		}
	}
	return r
}

func readMessage(object gjson.Result) (m message) {
	for key, value := range object.ForEach {
		switch key.Str {
		case "id":
			m.id = value
		case "model":
			m.model = value
		case "content":
			m.content = value
		case "usage":
			m.usage = value
		case "stop_reason":
			m.stopped = value.Str != ""
		}
	}
	return m
}

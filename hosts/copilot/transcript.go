package copilot

import (
	"bytes"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// The types of line that matter.
const (
	startLine      = "session.start"
	replyLine      = "assistant.message"
	usageLine      = "session.usage_record"
	compactionLine = "session.compaction_complete"
)

// Parser reads the log of events that both Copilot CLI and VS Code keep.
type Parser struct {
	// Metered means that the file records usage, which precedes each reply.
	// In one that does not, every response is a gap.
	Metered bool `json:"metered,omitempty"`
	// Began is when the session did. A summary tells of all since then.
	Began time.Time `json:"began,omitzero"`

	Session string `json:"-"`
	narrow  bool
}

// NewParser returns a parser for the start of one file.
func (Host) NewParser(session, _ string) hosts.Parser { return &Parser{Session: session} }

// Narrow leaves out replies.
func (p *Parser) Narrow() { p.narrow = true }

// Wants passes over a line whose type comes first, and is of no use.
func (*Parser) Wants(line []byte) bool {
	rest, typed := bytes.CutPrefix(line, []byte(`{"type":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	return !typed || matters(string(kind))
}

func matters(kind string) bool {
	return kind == startLine || kind == replyLine || kind == usageLine || kind == compactionLine
}

// Parse returns the records in a line.
func (p *Parser) Parse(line gjson.Result) ([]hosts.Record, bool) {
	kind := line.Get("type").Str
	if !matters(kind) {
		return nil, true
	}
	at, native, ok := p.Place(line)
	data := line.Get("data")
	switch {
	case !ok || !data.IsObject():
		return nil, false
	case kind == startLine:
		p.Began = at.Time
		return nil, true
	case kind == replyLine:
		return p.reply(at, native, data), data.Get("content").Type == gjson.String
	case kind == usageLine:
		p.Metered = true
		counts := data.Get("usage")
		return []hosts.Record{usage(at, hosts.ResponseID(hosts.Label(counts.Get("apiCallId")), native), counts)}, true
	default:
		return p.compaction(at, native, data), true
	}
}

// Place returns when and in which subagent a line was written, and its id.
func (p *Parser) Place(line gjson.Result) (at event.Event, native string, ok bool) {
	when, err := time.Parse(time.RFC3339, line.Get("timestamp").Str)
	id := hosts.Label(line.Get("id"))
	at = event.Event{Time: when, Agent: hosts.Label(line.Get("agentId"))}
	return at, hosts.ResponseID(id, p.Session), err == nil && id != ""
}

func (p *Parser) reply(at event.Event, native string, data gjson.Result) (records []hosts.Record) {
	at.Model = hosts.Label(data.Get("model"))
	if !p.Metered {
		records = append(records, hosts.Unreadable(at, event.Usage, native))
	}
	if text := data.Get("content").Str; !p.narrow && strings.TrimSpace(text) != "" {
		at.Type, at.Content = event.Reply, &event.Content{Text: text}
		records = append(records, hosts.Record{Event: at, Native: native})
	}
	return records
}

// compaction also reads the usage of its requests, which have no lines of their own.
func (p *Parser) compaction(at event.Event, native string, data gjson.Result) []hosts.Record {
	spent := at
	spent.Cause = hosts.Background
	records := []hosts.Record{usage(spent, native, data.Get("compactionTokensUsed"))}
	if data.Get("success").Bool() {
		at.Type, at.Cause = event.Compaction, hosts.Label(data.Get("trigger"))
		if summary := data.Get("summaryContent").Str; summary != "" {
			at.Content = &event.Content{Text: summary}
		}
		records = append(records, hosts.Record{Event: at, Native: native, Since: p.Began})
	}
	return records
}

// usage takes a response without input for one whose provider reported nothing.
func usage(at event.Event, native string, counts gjson.Result) hosts.Record {
	at.Model = hosts.Label(counts.Get("model"))
	c := dialect.Counts{
		Input: counts.Get("inputTokens"), CacheRead: counts.Get("cacheReadTokens"),
		CacheWrite: counts.Get("cacheWriteTokens"), Output: counts.Get("outputTokens"),
		Reasoning: counts.Get("reasoningTokens"),
	}
	if c.Input.Int() <= 0 {
		return hosts.Unreadable(at, event.Usage, native)
	}
	return c.Record(at, "", native)
}

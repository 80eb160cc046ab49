package grok

import (
	"bytes"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

// The updates that matter. Grok joins the chunks of a message before it writes them.
const (
	userMessage   = "user_message_chunk"
	agentMessage  = "agent_message_chunk"
	turnCompleted = "turn_completed"
)

// parser reads a session's updates.
type parser struct {
	// Began is when the open turn's prompt was written.
	Began time.Time `json:"began,omitzero"`

	subagent, narrow bool
}

// NewParser returns a parser for the start of one file.
func (Host) NewParser(_, agent string) hosts.Parser { return &parser{subagent: agent != ""} }

func (p *parser) Narrow() { p.narrow = true }

func (p *parser) Wants(line []byte) bool {
	return bytes.Contains(line, []byte(turnCompleted)) || bytes.Contains(line, []byte(userMessage)) ||
		!p.narrow && bytes.Contains(line, []byte(agentMessage))
}

func (p *parser) Parse(line gjson.Result) ([]hosts.Record, bool) {
	update, meta := line.Get("params.update"), line.Get("params._meta")
	milliseconds := meta.Get("agentTimestampMs").Int()
	if milliseconds == 0 {
		milliseconds = 1000 * line.Get("timestamp").Int()
	}
	at := event.Event{Time: time.UnixMilli(milliseconds).UTC(), Turn: hosts.Label(meta.Get("promptId"))}
	// A fork copies lines under its own session's id, and leaves these as they were.
	native := hosts.Label(meta.Get("eventId")) + "/" + strconv.FormatInt(milliseconds, 10)

	switch update.Get("sessionUpdate").Str {
	case userMessage:
		if p.Began.IsZero() && milliseconds > 0 {
			p.Began = at.Time
		}
	case agentMessage:
		if text := update.Get("content.text").Str; text != "" && !p.narrow {
			at.Type, at.Content = event.Reply, &event.Content{Text: text}
			return timed(milliseconds, hosts.Record{Event: at, Native: native})
		}
		return nil, update.Get("content").IsObject()
	case turnCompleted:
		began := p.Began
		p.Began, at.Turn = time.Time{}, hosts.Label(update.Get("prompt_id"))
		// A subagent's usage is in its parent's, and a turn with no request has none.
		if total := update.Get("usage"); total.Exists() && !p.subagent {
			return timed(milliseconds, usage(at, began, total, at.Turn+"/"+native)...)
		}
	}
	return nil, true
}

func timed(milliseconds int64, records ...hosts.Record) ([]hosts.Record, bool) {
	if milliseconds <= 0 {
		return nil, false
	}
	return records, true
}

// usage returns a turn's total for each model.
func usage(at event.Event, began time.Time, total gjson.Result, native string) (records []hosts.Record) {
	add := func(model string, counts gjson.Result) {
		at := at
		at.Model = model
		record := dialect.Counts{
			Input: counts.Get("inputTokens"), CacheRead: counts.Get("cachedReadTokens"),
			CacheWrite: counts.Get("cacheCreationTokens"),
			Output:     counts.Get("outputTokens"), Reasoning: counts.Get("reasoningTokens"),
		}.Record(at, "", native+"/"+model)
		if tokens := record.Event.Tokens; tokens == nil || *tokens != (event.Tokens{}) {
			record.Since = began
			records = append(records, record)
		}
	}
	for model, counts := range total.Get("modelUsage").ForEach {
		add(hosts.Label(model), counts)
	}
	if len(records) == 0 {
		add("", total)
	}
	if total.Get("usageIsIncomplete").Bool() {
		records = append(records, hosts.Unreadable(at, event.Usage, native))
	}
	return records
}

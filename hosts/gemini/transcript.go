package gemini

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// acknowledgement is what Gemini CLI puts in the model's mouth after a summary.
const acknowledgement = "Got it. Thanks for the additional context!"

// parser reads a transcript. A message is written again whenever it gains
// something, and the whole history whenever that is replaced.
type parser struct {
	Message string    `json:"message,omitempty"` // the id of the model's latest
	Billed  bool      `json:"billed,omitempty"`  // its usage has been read
	Model   string    `json:"model,omitempty"`
	Summary string    `json:"summary,omitempty"` // a digest of the latest compaction
	Began   time.Time `json:"began,omitzero"`    // a summary tells of all since then

	session string
	agent   string
	narrow  bool
}

// NewParser returns a parser for the start of one file.
func (Host) NewParser(session, agent string) hosts.Parser {
	return &parser{session: session, agent: agent}
}

func (p *parser) Narrow() { p.narrow = true }

func (*parser) Wants(line []byte) bool {
	if bytes.Contains(line[:min(len(line), 16)], []byte(`"$set"`)) {
		return bytes.Contains(line, []byte(acknowledgement))
	}
	return bytes.Contains(line, []byte(`"gemini"`)) || bytes.Contains(line, []byte(`"startTime"`))
}

func (p *parser) Parse(line gjson.Result) ([]hosts.Record, bool) {
	if p.Began.IsZero() {
		p.Began, _ = time.Parse(time.RFC3339, line.Get("startTime").Str)
	}
	if history := line.Get(`\$set.messages`); history.Exists() {
		return p.compaction(history), true
	}
	if line.Get("type").Str != "gemini" {
		return nil, true
	}
	id, model := hosts.Label(line.Get("id")), hosts.Label(line.Get("model"))
	when, err := time.Parse(time.RFC3339, line.Get("timestamp").Str)
	if id == "" || err != nil {
		return nil, false
	}
	first := id != p.Message
	opening := p.Model == "" && model != "" && p.agent == ""
	p.Message, p.Billed, p.Model = id, p.Billed && !first, cmp.Or(model, p.Model)
	at, native := event.Event{Time: when, Model: p.Model}, hosts.ResponseID(id, p.session)

	var records []hosts.Record
	if opening { // requests to choose a model, title the session or search the web leave no trace
		errands := event.Event{Time: when, Cause: hosts.Background}
		records = append(records, hosts.Unreadable(errands, event.Usage, "errands/"+p.session))
	}
	spoken := first && model != "" // the host's own messages name no model
	if text := textOf(line.Get("content")); spoken && !p.narrow && strings.TrimSpace(text) != "" {
		reply := at
		reply.Type, reply.Content = event.Reply, &event.Content{Text: text}
		records = append(records, hosts.Record{Event: reply, Native: native})
	}
	switch tokens := line.Get("tokens"); {
	case tokens.IsObject() && !p.Billed:
		p.Billed, records = true, append(records, usage(at, native, tokens))
	case spoken && !line.Get("toolCalls").Exists(): // one that starts with them only lists late results
		records = append(records, hosts.Unreadable(at, event.Usage, native))
	}
	return records, true
}

// usage makes the counts disjoint. As written, input includes what was cached, and
// neither it nor output includes what the provider's own tools read or the model thought.
func usage(at event.Event, native string, tokens gjson.Result) hosts.Record {
	count := func(name string) int64 { return tokens.Get(name).Int() }
	t := event.Tokens{Provider: "google", CacheRead: count("cached"), Reasoning: count("thoughts")}
	t.Input, t.Output = count("input")-t.CacheRead+count("tool"), count("output")+t.Reasoning
	if count("input") <= 0 || tokens.Get("output").Type != gjson.Number || min(t.Input, t.CacheRead, t.Output) < 0 {
		return hosts.Unreadable(at, event.Usage, native)
	}
	at.Type, at.Tokens = event.Usage, &t
	return hosts.Record{Event: at, Native: native}
}

// compaction finds the summary in a history, and adds a gap for the requests that
// wrote it. It goes by the text, because resuming may give a message a new id.
func (p *parser) compaction(history gjson.Result) []hosts.Record {
	var summary gjson.Result
	for i, message := range history.Array() {
		if i == 0 || message.Get("model").Exists() || textOf(message.Get("content")) != acknowledgement {
			summary = message
			continue
		}
		text := textOf(summary.Get("content"))
		sum := sha256.Sum256([]byte(p.session + text))
		digest := hex.EncodeToString(sum[:12])
		when, err := time.Parse(time.RFC3339, message.Get("timestamp").Str)
		if digest == p.Summary || err != nil {
			return nil
		}
		p.Summary = digest
		compacted := event.Event{Type: event.Compaction, Time: when, Content: &event.Content{Text: text}}
		return []hosts.Record{
			{Event: compacted, Native: digest, Since: p.Began},
			hosts.Unreadable(event.Event{Time: when, Cause: hosts.Background}, event.Usage, digest),
		}
	}
	return nil
}

// textOf reads content that is either a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.ForEach {
		if !part.Get("thought").Bool() {
			text.WriteString(part.Get("text").Str)
		}
	}
	return text.String()
}

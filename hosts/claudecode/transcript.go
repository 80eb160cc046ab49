package claudecode

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// parser reads replies and usage. A response is one row for each block of its
// content, and a fork copies rows with their uuid and message id, so neither
// Native involves the session.
type parser struct {
	Turn     string   `json:"turn,omitempty"`
	Response response `json:"response,omitzero"`
}

// NewParser returns a parser for the start of a transcript.
func (Host) NewParser(_, _ string) hosts.Parser { return new(parser) }

// headSize covers the keys that precede a row's message.
const headSize = 256

// Wants passes over tool results and attachments, which are most of a transcript.
func (p *parser) Wants(line []byte) bool {
	head := line[:min(len(line), headSize)]
	if bytes.Contains(head, []byte(`"promptId"`)) && (p.Turn == "" || !bytes.Contains(head, []byte(p.Turn))) {
		return true
	}
	return bytes.Contains(line, []byte(`assistant"`))
}

// row is a line of a transcript.
type row struct {
	kind, uuid, time, version, turn gjson.Result
	message                         gjson.Result
	apiError                        bool
}

// message is the model's part of a row.
type message struct {
	id, model, content, usage gjson.Result
	stopped                   bool
}

// Parse returns the reply and the usage in a row.
func (p *parser) Parse(line gjson.Result) ([]hosts.Record, bool) {
	r := readRow(line)
	if r.kind.Str == "user" {
		p.Turn = cmp.Or(hosts.Label(r.turn), p.Turn)
	}
	if r.kind.Str != "assistant" || r.apiError {
		return nil, true
	}
	m := readMessage(r.message)
	if m.model.Str == "<synthetic>" { // the host's own words
		return nil, true
	}
	uuid := hosts.Label(r.uuid)
	when, err := time.Parse(time.RFC3339, r.time.Str)
	if err != nil || uuid == "" || !m.content.Exists() {
		return nil, false
	}

	at := event.Event{Time: when, HostVersion: hosts.Label(r.version), Turn: p.Turn, Model: hosts.Label(m.model)}
	var records []hosts.Record
	if text := prose(m.content); strings.TrimSpace(text) != "" {
		reply := at
		reply.Type, reply.Content = event.Reply, &event.Content{Text: text}
		records = append(records, hosts.Record{Event: reply, Native: uuid})
	}
	return p.Response.meter(records, at, uuid, m), true
}

func readRow(line gjson.Result) (r row) {
	for key, value := range line.ForEach {
		switch key.Str {
		case "type":
			r.kind = value
		case "uuid":
			r.uuid = value
		case "timestamp":
			r.time = value
		case "version":
			r.version = value
		case "promptId":
			r.turn = value
		case "message":
			r.message = value
		case "isApiErrorMessage":
			r.apiError = value.Bool()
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

// prose returns what the model said, without its thinking and its tool calls.
func prose(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	var texts []string
	for _, block := range content.ForEach {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		}
	}
	return strings.Join(texts, "\n\n")
}

package claudecode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// response is what has been reported of the latest response. Each of its rows
// repeats its usage, and an early one may hold only part of it.
type response struct {
	ID     string       `json:"id"`
	Native string       `json:"native"`
	Tokens event.Tokens `json:"tokens,omitzero"`
	// Owed means that neither usage nor a gap has been reported yet.
	Owed bool `json:"owed,omitempty"`
}

// meter appends what a row adds to the usage known so far.
func (p *parser) meter(records []hosts.Record, at event.Event, row *row, m *message) []hosts.Record {
	tokens, complete := readUsage(m.usage)
	// The rows that a compaction keeps are copied with zeros in place of their counts.
	if at.Time.Before(p.Compacted) && tokens.Input+tokens.Output == 0 {
		return records
	}
	r := &p.Response
	if id := cmp.Or(hosts.Label(m.id), row.uuid); id != r.ID {
		if r.Owed {
			records = append(records, hosts.Unreadable(at, event.Usage, r.Native))
		}
		*r = response{ID: id, Native: hosts.ResponseID(id, row.uuid), Owed: true}
	}

	highest := hosts.Highest(r.Tokens, tokens)
	switch {
	case complete && highest != r.Tokens:
		r.Tokens, r.Owed = highest, false
		highest.Provider = provider(r.ID, row.request)
		at.Type, at.Tokens = event.Usage, &highest
		return append(records, hosts.Record{Event: at, Native: r.Native})
	// The host writes zeros for what it was not told, and some gateways tell only at the end.
	case r.Owed && (m.stopped || !complete):
		r.Owed = false
		return append(records, hosts.Unreadable(at, event.Usage, r.Native))
	default:
		return records
	}
}

// provider tells who answered by the ids that they gave, or returns "".
func provider(response, request string) string {
	switch {
	case strings.HasPrefix(response, "msg_bdrk_"):
		return "bedrock"
	case strings.HasPrefix(response, "msg_vrtx_"):
		return "vertex"
	case strings.HasPrefix(response, "msg_") && strings.HasPrefix(request, "req_"):
		return "anthropic"
	default:
		return ""
	}
}

// readUsage needs the input and output counts. A provider without a cache may
// leave the others out, and then counts everything as input.
func readUsage(usage gjson.Result) (t event.Tokens, complete bool) {
	var input, output bool
	for key, value := range usage.ForEach {
		switch key.Str {
		case "input_tokens":
			t.Input, input = value.Int(), value.Type == gjson.Number
		case "output_tokens":
			t.Output, output = value.Int(), value.Type == gjson.Number
		case "cache_read_input_tokens":
			t.CacheRead = value.Int()
		case "cache_creation_input_tokens":
			t.CacheWrite = value.Int()
		case "cache_creation":
			t.CacheWrite1h = value.Get("ephemeral_1h_input_tokens").Int()
		case "output_tokens_details":
			t.Reasoning = value.Get("thinking_tokens").Int()
		}
	}
	return t, input && output && min(t.Input, t.Output, t.CacheRead, t.CacheWrite) >= 0
}

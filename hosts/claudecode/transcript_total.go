package claudecode

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// The type of the row with the running total, and the subtype of the one that a compaction leaves.
const (
	totalRow      = "cost-state"
	compactionRow = "compact_boundary"
)

// Note returns what the latest row means for the running total.
func (p *parser) Note() hosts.Note { return p.note }

// observe makes the note of a row, and is false if the row is a damaged total.
func (p *parser) observe(r *row, line gjson.Result) (ok bool) {
	p.note = hosts.Note{Time: r.time}
	p.closed = p.closed && r.time.IsZero()
	switch {
	case r.kind == totalRow:
		p.note.Total, p.closed = readTotal(line), true
		return p.note.Total != nil
	case r.subtype == compactionRow:
		if p.Compacted = r.time; !r.branched {
			p.note.Compaction = r.uuid
		}
	case r.kind == "ai-title":
		p.note.Title = hosts.Label(line.Get("sessionId"))
	case r.kind == "user" && p.delegating:
		p.note.Agent = hosts.Label(r.result.Get("agentId"))
	}
	return true
}

func readTotal(line gjson.Result) *hosts.RunningTotal {
	start, elapsed, models := line.Get("startTime"), line.Get("totalDuration"), line.Get("modelUsage")
	if start.Int() <= 0 || elapsed.Type != gjson.Number || !models.IsObject() {
		return nil
	}
	total := &hosts.RunningTotal{
		ID:      hosts.Label(line.Get("sessionId")) + "/" + start.String() + "+" + elapsed.String(),
		Start:   time.UnixMilli(start.Int()).UTC(),
		Elapsed: time.Duration(elapsed.Int()) * time.Millisecond,
		Models:  map[string]event.Tokens{},
	}
	for name, usage := range models.ForEach {
		// A suffix such as [1m] is the host's own way to ask for a long context.
		model, _, _ := strings.Cut(hosts.Label(name), "[")
		total.Models[model] = hosts.Add(total.Models[model], event.Tokens{
			Input:        usage.Get("inputTokens").Int(),
			CacheRead:    usage.Get("cacheReadInputTokens").Int(),
			CacheWrite:   usage.Get("cacheCreationInputTokens").Int(),
			CacheWrite1h: usage.Get("cacheCreationEphemeral1hInputTokens").Int(),
			Output:       usage.Get("outputTokens").Int(),
			Reasoning:    usage.Get("thinkingTokens").Int(),
		}, 1)
	}
	return total
}

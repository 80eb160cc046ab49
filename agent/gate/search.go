package gate

import (
	"context"
	"slices"
	"strings"
	"sync"

	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// part is a text, a tool's input or its output, and what was found in it.
type part struct {
	text  string // empty unless something was
	found []detect.Finding
}

// searched has the parts of one Content: its Text, Input and Output.
type searched [3]part

// search reads content once, however often it is asked.
func (p *Privacy) search(c *event.Content) *searched {
	if p.last == c {
		return &p.parts
	}
	p.last, p.parts = c, searched{}
	known := p.memory.recall(p.standing.Account.Name)
	for i, raw := range [][]byte{nil, c.Input, c.Output} {
		text, found := c.Text, []detect.Finding(nil)
		if i == 0 {
			found = p.Detector.Find(text)
		} else if text, found = "", p.Detector.FindJSON(raw); len(found)+len(known) > 0 {
			text = string(raw)
		}
		if found = detect.Repeats(text, found, known); len(found) > 0 {
			p.parts[i] = part{text, found}
			p.memory.learn(p.standing.Account.Name, p.parts[i])
		}
	}
	return &p.parts
}

// screen returns the kinds in what a hook is about to send on. Unless some rule could object, it does not look.
func (p *Privacy) screen(h *Hook) (found []policy.Found) {
	if !p.MayObject {
		return nil
	}
	at := slices.IndexFunc(h.Records, func(r hosts.Record) bool {
		return r.Event.Type == event.ToolResult && h.Result ||
			r.Event.Type == event.Prompt && h.Moment == hosts.BeforePrompt ||
			r.Event.Type == event.ToolCall && h.Moment == hosts.BeforeTool
	})
	if at < 0 || h.Records[at].Event.Content == nil {
		return nil
	}
	e := &h.Records[at].Event
	p.screened = map[policy.Found]int{}
	for _, part := range p.search(e.Content) {
		for _, f := range part.found {
			one := foundIn(e, f)
			if p.screened[one]++; p.screened[one] == 1 {
				found = append(found, one)
			}
		}
	}
	return found
}

// blocked returns the part of a receipt that says which findings were refused.
func (p *Privacy) blocked(ctx context.Context) (list []event.Found) {
	for f, count := range p.screened {
		if p.treat(ctx, f).Action == event.Block {
			list = append(list, event.Found{
				Kind: f.Kind, Class: string(f.Class), Place: f.Place, Action: event.Block, Count: count,
			})
		}
	}
	slices.SortFunc(list, func(a, b event.Found) int { return strings.Compare(a.Kind, b.Kind) })
	return list
}

func foundIn(e *event.Event, f detect.Finding) policy.Found {
	found := policy.Found{Kind: f.Kind, Class: f.Class, Place: e.Type.Place()}
	if e.Tool != nil {
		found.Tool = e.Tool.Kind
	}
	return found
}

// memory has each account's latest passwords and tokens, so that one is still known when a reply
// repeats it without the words that gave it away. It is never stored, and ends with the process.
type memory struct {
	mu    sync.Mutex
	known map[string][]detect.Known
}

func (m *memory) recall(account string) []detect.Known {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.known[account]
}

func (m *memory) learn(account string, from part) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil {
		m.known = map[string][]detect.Known{}
	}
	m.known[account] = detect.Learn(m.known[account], from.text, from.found)
}

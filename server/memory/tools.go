package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// outcome is a tool's result, and what the audit log says of it. A tool that
// changes something has no words here: the store audits it with the change.
type outcome struct {
	result         any
	subject, words string
}

// arguments are those of all tools. Each tool's schema has let only its own through.
type arguments struct {
	memory.Note
	memory.Selector
	ID          string  `json:"id"`
	Query       string  `json:"query"`
	TaskHint    string  `json:"taskHint"`
	K           float64 `json:"k"` // to a schema, 8.0 is an integer too
	TokenBudget float64 `json:"tokenBudget"`
	ValidOnly   bool    `json:"validOnly"`
}

func (e *Endpoint) run(ctx context.Context, a store.Asker, tool string, raw json.RawMessage) (outcome, error) {
	in := arguments{K: memory.DefaultResults, TokenBudget: memory.DefaultTokenBudget, ValidOnly: true}
	if len(raw) > 0 {
		if err := json.Unmarshal(raw, &in); err != nil {
			return outcome{}, admin.Refuse(protocol.InvalidRequest, "the arguments do not fit %s: %.300v", tool, err)
		}
	}
	switch tool {
	case memory.Write:
		return e.write(ctx, a, in.Note)
	case memory.Read:
		m, err := e.store.Recall(ctx, a, strings.TrimSpace(in.ID))
		return outcome{m, m.ID, "read"}, err
	case memory.Search:
		if strings.TrimSpace(in.Query) == "" {
			return outcome{}, admin.Refuse(protocol.InvalidRequest, "the query is empty; give some words to look for")
		}
		all, err := e.store.SearchMemory(ctx, a, in.Query, int(in.K), !in.ValidOnly)
		return listing(all, int(in.TokenBudget)), err
	case memory.Assemble:
		return e.assemble(ctx, a, in.TaskHint)
	case memory.Count:
		stats, err := e.store.MemoryStats(ctx, a)
		return outcome{result: stats, words: "counted"}, err
	case memory.Directives:
		instructions, err := e.store.Instructions(ctx, a)
		p := policy(a, instructions, int(in.TokenBudget))
		return outcome{result: p, words: "read " + p.Digest}, err
	default:
		in.Value = strings.TrimSpace(in.Value)
		if strings.Contains(in.Value, "[REDACTED:") { // it would match every value of its kind
			return outcome{}, admin.Refuse(protocol.InvalidRequest, "the value was redacted on the device, so nothing was "+
				"forgotten; forget by id, or use `halofyctl memory remove`")
		}
		forgotten, err := e.store.Forget(ctx, a, in.Selector)
		return outcome{result: memory.Forgotten{Forgotten: forgotten}}, err
	}
}

func (e *Endpoint) write(ctx context.Context, a store.Asker, note memory.Note) (outcome, error) {
	happened, err := parseTime(note.EventTime)
	note.Type, note.Supersedes = cmp.Or(note.Type, memory.Fact), strings.TrimSpace(note.Supersedes)
	switch a.Session = cmp.Or(note.Session, a.Session); {
	case err != nil:
		return outcome{}, err
	case strings.TrimSpace(note.Content) == "":
		return outcome{}, admin.Refuse(protocol.InvalidRequest, "the content is empty; say what to remember")
	case a.Session != "" && !event.IsLabel(a.Session):
		return outcome{}, admin.Refuse(protocol.InvalidRequest, "session is not a short line of text; leave it out")
	}
	written, err := e.store.Remember(ctx, a, store.Note{Note: note, Happened: happened})
	if err != nil {
		return outcome{}, err
	}
	return outcome{result: written[0]}, nil
}

// assemble gives preferences a third of the budget at most, and the rest to the task.
func (e *Endpoint) assemble(ctx context.Context, a store.Asker, hint string) (outcome, error) {
	const preferences, others = 8, 16
	standing, err := e.store.NewestMemories(ctx, a, memory.Preference, preferences)
	if err != nil {
		return outcome{}, err
	}
	var more []memory.Memory
	if strings.TrimSpace(hint) == "" {
		more, err = e.store.NewestMemories(ctx, a, "", others)
	} else {
		more, err = e.store.SearchMemory(ctx, a, hint, others, false)
	}
	set := fit(standing, memory.DefaultTokenBudget/3).Results
	for _, m := range more {
		if !slices.ContainsFunc(set, func(held memory.Memory) bool { return held.ID == m.ID }) {
			set = append(set, m)
		}
	}
	return listing(set, memory.DefaultTokenBudget), err
}

// listing names in the audit log what was shown, so that a memory can be traced to its readers.
func listing(all []memory.Memory, budget int) outcome {
	found := fit(all, budget)
	if len(found.Results) == 0 {
		return outcome{result: found, words: "miss"}
	}
	ids := make([]string, len(found.Results))
	for i, m := range found.Results {
		ids[i] = m.ID
	}
	return outcome{result: found, words: "found " + strings.Join(ids, " ")}
}

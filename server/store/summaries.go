package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// stretch is what one upload adds to one conversation.
type stretch struct {
	host                          string
	started, latest               int64
	prompts, calls, stopped, gaps int
	low, high                     int64 // the rows of the first and the last event with content
}

// summarize keeps the lists of conversations and decisions up with the entries that were
// inserted, and queues their content for the index. It writes by the session, not by the event.
func (s *Store) summarize(c conn, uploads []*upload) error {
	var conversations, unindexed [][]any
	for _, u := range uploads {
		for session, t := range stretchesOf(u.entries, c.now) {
			conversations = append(conversations, []any{
				session, u.person, u.team, u.row, t.host, t.started, t.latest, t.prompts, t.calls, t.stopped, t.gaps,
			})
			if t.high != 0 {
				unindexed = append(unindexed, []any{t.low, t.high, session})
			}
		}
	}
	if err := s.insert(c, `conversations AS stored`, conversations, `ON CONFLICT (session) DO UPDATE SET
		team = excluded.team, sign_in = excluded.sign_in,
		started = CASE WHEN excluded.started < stored.started THEN excluded.started ELSE stored.started END,
		latest = CASE WHEN excluded.latest > stored.latest THEN excluded.latest ELSE stored.latest END, `+
		eachColumn(`prompts, calls, stopped, gaps`, `% = stored.% + excluded.%`), nil); err != nil {
		return err
	}
	if err := s.insert(c, `unindexed`, unindexed, "", nil); err != nil {
		return err
	}
	return s.noteDecisions(c, uploads)
}

func stretchesOf(entries []entry, now int64) map[int64]*stretch {
	stretches := map[int64]*stretch{}
	for _, e := range entries {
		if e.row != 0 && e.Session != "" {
			if stretches[e.session] == nil {
				stretches[e.session] = &stretch{host: e.Host, started: now}
			}
			stretches[e.session].add(e, now)
		}
	}
	return stretches
}

func (t *stretch) add(e entry, now int64) {
	happened := min(e.Time.UnixNano(), now) // a clock that is ahead must not keep a conversation at the top
	t.started, t.latest = min(t.started, happened), max(t.latest, happened)
	if e.sealed != nil {
		t.low, t.high = min(cmp.Or(t.low, e.row), e.row), max(t.high, e.row)
	}
	switch {
	case e.Type == event.Prompt:
		t.prompts++
	case e.Type == event.ToolCall:
		t.calls++
	case e.Type == event.Gap:
		t.gaps++
	case e.Type == event.Decision && e.Receipt != nil && e.Receipt.Outcome == event.Deny:
		t.stopped++
	}
}

// ruleDay is the key of rule_days.
type ruleDay struct {
	day, team          int64
	gate, rule, effect string
}

func (s *Store) noteDecisions(c conn, uploads []*upload) error {
	var decisions, days [][]any
	times := map[ruleDay]int{}
	for _, u := range uploads {
		for _, e := range u.entries {
			if e.row == 0 || e.Type != event.Decision || e.Receipt == nil {
				continue
			}
			happened, noted := min(e.Time.UnixNano(), c.now), map[ruleDay]bool{}
			for _, r := range e.Receipt.Rules {
				// A rule may object twice to one call, with two messages.
				if k := (ruleDay{happened / int64(24*time.Hour), u.team, r.Gate, r.ID, string(admin.EffectOf(r))}); !noted[k] {
					noted[k] = true
					times[k]++
					decisions = append(decisions, []any{e.row, u.person, u.team, happened, k.gate, k.rule, k.effect})
				}
			}
		}
	}
	// People share these rows. Taking them in one order prevents deadlock.
	for _, k := range slices.SortedFunc(maps.Keys(times), func(a, b ruleDay) int {
		return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.team, b.team),
			slices.Compare([]string{a.gate, a.rule, a.effect}, []string{b.gate, b.rule, b.effect}))
	}) {
		days = append(days, []any{k.day, k.team, k.gate, k.rule, k.effect, times[k]})
	}
	err := s.insert(c, `decisions (event, person, team, happened, gate, rule, effect)`, decisions, "", nil)
	if err != nil {
		return err
	}
	return s.insert(c, `rule_days AS stored`, days,
		`ON CONFLICT (day, team, gate, rule, effect) DO UPDATE SET times = stored.times + excluded.times`, nil)
}

package authoring

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// maxExample is the most of a call that an example keeps, in bytes.
const maxExample = 400

// tally adds comparisons up. Its report is the same in whatever order they come.
type tally struct {
	examples int

	mu     sync.Mutex
	totals Report
	people map[string]bool
	turns  map[Turn]int
	doubts map[Doubt]int
	groups map[shift]*group
}

type group struct {
	Group
	people map[string]int
	team   string // of someone whom the rule applies to
}

func newTally(examples int) *tally {
	return &tally{
		examples: examples,
		people:   map[string]bool{}, turns: map[Turn]int{}, doubts: map[Doubt]int{}, groups: map[shift]*group{},
	}
}

func (t *tally) add(a *Archived, c comparison) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.totals.Events++
	t.people[a.Person] = true
	switch {
	case slices.ContainsFunc(c.shifts, shift.changes):
		t.totals.Changed++
	case c.doubt != Doubt{}:
		t.totals.Undetermined++
		t.doubts[c.doubt]++
	default:
		t.totals.Unchanged++
	}
	if c.before != c.after {
		t.turns[Turn{Before: c.before, After: c.after}]++
	}
	for _, s := range slices.Compact(c.shifts) {
		g := t.groups[s]
		if g == nil {
			g = &group{Group: Group{Rule: s.rule, Before: s.before, After: s.after}, people: map[string]int{}}
			g.Examples, t.groups[s] = []Example{}, g
		}
		g.Events++
		g.people[a.Person]++
		g.team = max(g.team, a.Team)
		text := gist(c.call, a.Content.Project)
		text = strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxExample)], ""))
		g.offer(Example{a.ID, a.Time, a.Person, a.Host, a.Session, text}, t.examples)
	}
}

// offer keeps an example if it is among the latest with different texts.
func (g *group) offer(e Example, most int) {
	latestFirst := func(a, b Example) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.Event, b.Event)) }
	switch same := slices.IndexFunc(g.Examples, func(kept Example) bool { return kept.Text == e.Text }); {
	case same < 0:
		g.Examples = append(g.Examples, e)
	case latestFirst(e, g.Examples[same]) < 0:
		g.Examples[same] = e
	}
	slices.SortFunc(g.Examples, latestFirst)
	g.Examples = g.Examples[:min(len(g.Examples), most)]
}

func (t *tally) report(place func(team, id string) Place) Report {
	r := t.totals
	r.People, r.Outcomes, r.Rules, r.Audited, r.Doubts = len(t.people), []Turn{}, []Group{}, []Group{}, []Doubt{}
	for turn, events := range t.turns {
		r.Outcomes = append(r.Outcomes, Turn{turn.Before, turn.After, events})
	}
	slices.SortFunc(r.Outcomes, func(a, b Turn) int {
		return cmp.Or(b.Events-a.Events, cmp.Compare(a.Before+a.After, b.Before+b.After))
	})
	for doubt, events := range t.doubts {
		doubt.Events = events
		r.Doubts = append(r.Doubts, doubt)
	}
	slices.SortFunc(r.Doubts, func(a, b Doubt) int {
		return cmp.Or(b.Events-a.Events, cmp.Compare(a.Reason+a.Rule+a.Field, b.Reason+b.Rule+b.Field))
	})
	for _, g := range slices.SortedFunc(maps.Values(t.groups), func(a, b *group) int {
		return cmp.Or(b.Events-a.Events, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Before+"/"+a.After, b.Before+"/"+b.After))
	}) {
		g.Place = place(g.team, g.Rule)
		g.People = slices.SortedFunc(maps.Keys(g.people), func(a, b string) int {
			return cmp.Or(g.people[b]-g.people[a], cmp.Compare(a, b))
		})
		if g.Before == g.After {
			r.Audited = append(r.Audited, g.Group)
		} else {
			r.Rules = append(r.Rules, g.Group)
		}
	}
	return r
}

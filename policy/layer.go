package policy

import (
	"context"
	"iter"
	"slices"
	"sync"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
)

// layer is one published folder, which is compiled when it is first needed.
type layer struct {
	bundle.Part
	defaults *defaults
	compiled func() (*ruleSet, error)
}

// ruleSet is a compiled layer. A stage that would have no rules is nil.
type ruleSet struct {
	program *program
	reviews reviewTable // its own rows
	capture *stage      // the withhold rules
	level   *stage      // the setting capture
	gates   map[string]gateRules
	finding gateRules // the privacy rules that are asked about each finding
}

type gateRules struct{ settings, objections *stage }

func newLayer(ctx context.Context, part bundle.Part, d *defaults) *layer {
	return &layer{Part: part, defaults: d, compiled: sync.OnceValues(func() (*ruleSet, error) {
		if len(part.Source) == 0 {
			return &ruleSet{}, nil
		}
		p, err := d.load(ctx, part.Source)
		if err != nil {
			return nil, err
		}
		rules := &ruleSet{program: p, gates: map[string]gateRules{}}
		rules.capture = newStage(p, p.rules(root, consentGate, withhold))
		for _, gate := range gates() {
			set, objections := d.settingRules(p, gate), p.objections(root, gate)
			if gate == privacyGate {
				set, objections = rules.takePrivacy(set, objections)
			}
			rules.gates[gate] = gateRules{newStage(p, set), newStage(p, objections)}
		}
		rules.reviews, err = publishedReviews(p.reviews)
		return rules, err
	})}
}

// mainLayer returns the Base, or the Stage for someone whom that covers, unless it only audits.
func (e *Engine) mainLayer(staged bool) *layer {
	if staged && !e.staged.Audit {
		return e.staged
	}
	return e.base
}

// applying yields the layers that have a say, each after those whose settings it inherits.
func (e *Engine) applying(s Standing) iter.Seq[*layer] {
	return func(yield func(*layer) bool) {
		staged := e.isStaged(s)
		if !yield(e.mainLayer(staged)) {
			return
		}
		for _, l := range e.teams {
			if protocol.Inherits(s.Person.Team, l.Team) && !yield(l) {
				return
			}
		}
		if staged && e.staged.Audit {
			yield(e.staged)
		}
	}
}

// teamLayers returns the layers of a team and those above it, from the top.
func (e *Engine) teamLayers(team string) []*layer {
	var layers []*layer
	for _, l := range e.teams {
		if protocol.Inherits(team, l.Team) {
			layers = append(layers, l)
		}
	}
	return layers
}

// candidates returns every layer that applies to some member of a team.
func (e *Engine) candidates(team string) []*layer {
	layers := []*layer{e.base}
	switch stage := e.release.Stage; {
	case stage == nil:
	case stage.CoversTeam(team) && !stage.Audit:
		layers[0] = e.staged
	case stage.CoversTeam(team) || stage.Percent > 0:
		layers = append(layers, e.staged)
	}
	return slices.Concat(layers, e.teamLayers(team))
}

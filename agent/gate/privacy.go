package gate

import (
	"context"

	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// Privacy is halofy.privacy as it stands for one session. Make one for each request:
// it is cheap, remembers its answers, and is not safe for concurrent use.
type Privacy struct {
	policy.Privacy
	// Detector also finds the administrator's patterns. What it finds in a text
	// depends on nothing but the text and Patterns.
	Detector *detect.Detector

	engine   *policy.Engine
	standing policy.Standing
	treated  map[policy.Found]policy.Treatment
	memory   *memory

	last     *event.Content // that was searched
	parts    searched
	screened map[policy.Found]int // in what a hook is about to send on
}

// Privacy returns the settings in force for a session, and what decides about the
// findings in a request that is passing through the gateway.
func (g *Gate) Privacy(ctx context.Context, s *Subject, from Origin) *Privacy {
	return g.privacy(ctx, g.standing(s, from))
}

// MayExclude reports whether policy lets the person keep a folder's content out of the archive.
func (g *Gate) MayExclude(ctx context.Context, s *Subject, folder string) bool {
	return g.Policy.Privacy(ctx, g.standing(s, Origin{Project: folder})).MayExclude
}

func (g *Gate) privacy(ctx context.Context, standing policy.Standing) *Privacy {
	settings := g.Policy.Privacy(ctx, standing)
	return &Privacy{
		Privacy: settings, Detector: g.detector.With(settings.Patterns),
		engine: g.Policy, standing: standing, memory: g.memory,
	}
}

// Treat says what to do about a finding in a place.
func (p *Privacy) Treat(ctx context.Context, f detect.Finding, place event.Place) policy.Treatment {
	return p.treat(ctx, policy.Found{Kind: f.Kind, Class: f.Class, Place: place})
}

func (p *Privacy) treat(ctx context.Context, found policy.Found) policy.Treatment {
	t, known := p.treated[found]
	if !known {
		if p.treated == nil {
			p.treated = map[policy.Found]policy.Treatment{}
		}
		t = p.engine.Treat(ctx, p.standing, found)
		p.treated[found] = t
	}
	return t
}

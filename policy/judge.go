package policy

import (
	"context"
	"fmt"
	"slices"

	"halofy-agent/protocol/event"
)

// view is how the layer whose turn it is sees a question: with the settings and
// review table of the layers below it, and its own laid over those.
type view struct {
	settings settings
	reviews  reviewTable
	audit    bool
	// layer tells the views of one situation apart, and unsettled means that this
	// one may be different next time.
	layer     *layer
	unsettled bool
}

// shipped is the view under the default policy alone.
func (e *Engine) shipped() view { return view{settings: e.defaults.values, reviews: e.reviews} }

// judge gathers the findings of the layers that apply. They are only ever added
// up, which is why no layer can lift what another objects to.
func (e *Engine) judge(ctx context.Context, f *facts, staged bool) verdict {
	shipped := e.shipped()
	main := e.mainLayer(staged)
	v, below := e.consult(ctx, f, main, shipped)
	if main.Audit {
		v.enforceOnly(e.byDefault(ctx, f, shipped))
	}
	bare := shipped // the teams' view if there were no Base
	bare.unsettled = true
	for _, l := range e.teamLayers(f.Person.Team) {
		found, seen := e.consult(ctx, f, l, below)
		if !l.Audit {
			below = seen
		}
		if main.Audit && !l.Audit { // inheriting its settings must not enforce them
			var without verdict
			without, bare = e.consult(ctx, f, l, bare)
			found.enforceOnly(without)
		}
		v.add(found)
	}
	if staged && e.staged.Audit {
		found, _ := e.consult(ctx, f, e.staged, shipped)
		v.add(found)
	}
	return v
}

// consult returns what a layer's rules find, with what the default rules find
// under its settings, and the view that it leaves to the layers above.
func (e *Engine) consult(ctx context.Context, f *facts, l *layer, below view) (verdict, view) {
	rules, err := l.compiled()
	if err != nil {
		return e.broken(ctx, f, l, below, err), below
	}
	f.view = below
	f.layer, f.audit = l, l.Audit
	if len(rules.reviews) > 0 {
		f.reviews = slices.Concat(below.reviews, rules.reviews)
	}
	var v verdict
	v.add(rules.capture.run(ctx, f))
	v.add(rules.level.run(ctx, f))
	if f.moment == "" || f.moment == atResult {
		v.findings = nil // the work is done, so a rule that failed can only withhold
	}
	for _, gate := range f.gates() {
		own := rules.gates[gate]
		if e.gateOff(f, gate) {
			own = gateRules{}
		}
		set := own.settings.run(ctx, f)
		f.settings, f.unsettled = f.settings.with(set.settings), f.unsettled || set.fleeting
		v.add(set)
		// Unless a team changes something, the default rules have had their say. Those for
		// privacy have none until a setting changes.
		if l.Team == "" && gate != privacyGate || len(set.settings) > 0 || gate == hostGate && len(rules.reviews) > 0 {
			v.add(e.defaultRules(ctx, f, gate))
		}
		v.add(own.objections.run(ctx, f))
	}
	return v, f.view
}

// byDefault returns what the default rules alone find.
func (e *Engine) byDefault(ctx context.Context, f *facts, shipped view) (v verdict) {
	f.view = shipped
	for _, gate := range f.gates() {
		if gate != privacyGate {
			v.add(e.defaultRules(ctx, f, gate))
		}
	}
	return v
}

func (e *Engine) defaultRules(ctx context.Context, f *facts, gate string) verdict {
	switch {
	case !e.gateOff(f, gate):
		return e.defaults.gates[gate]().run(ctx, f)
	case gate == toolGate:
		return e.defaults.gates[gate]().floor().run(ctx, f)
	}
	return verdict{}
}

func (e *Engine) gateOff(f *facts, gate string) bool {
	return len(e.release.Switches) > 0 && e.Off(f.Person.Team, "gate:"+gate)
}

// enforceOnly is for a verdict in which a Base in audit mode had a part. It enforces
// what would be enforced without that Base too, and only records the rest.
func (v *verdict) enforceOnly(without verdict) {
	for i, finding := range v.findings {
		finding.Audit = false
		v.findings[i].Audit = !slices.Contains(without.findings, finding)
	}
}

// broken stands for a layer that was tried once and no longer compiles, as it might
// after an upgrade. It counts as a rule that failed, for those whom it covers alone.
func (e *Engine) broken(ctx context.Context, f *facts, l *layer, below view, cause error) verdict {
	var v verdict
	if l.Staged && !l.Audit {
		v = e.byDefault(ctx, f, below)
	}
	v.withhold = event.Categories()
	if f.moment != "" && f.moment != atResult {
		r := rule{gate: hostGate, id: "policy"}
		v.findings = append(v.findings, r.failed(fmt.Errorf("it does not compile: %w", l.Blame(cause)), l.Audit))
	}
	return v
}

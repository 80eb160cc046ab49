package policy

import (
	"context"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/detect"
	"halofy-agent/policy/footprint"
	"halofy-agent/protocol/event"
)

// Found is all that policy is told of a secret or a piece of personal data.
type Found struct {
	Kind  string
	Class detect.Class
	Place event.Place
	Tool  event.Kind // of the call or result that it is in, where that is known
}

func (found Found) describe(o object) {
	o.text("kind", found.Kind)
	o.text("class", string(found.Class))
	o.text("place", string(found.Place))
	o.text("tool", string(found.Tool))
}

// Treatment is policy's answer about one Found.
type Treatment struct {
	// Action is Block if an enforced rule denies, as one that fails does.
	Action   event.Action
	Findings []Finding
}

// Treat decides about one finding. As at the gates, each layer is judged by itself
// under the settings that it inherits, and the strictest answer holds.
func (e *Engine) Treat(ctx context.Context, s Standing, found Found) Treatment {
	f := newFacts(Question{Standing: s}, time.Now())
	f.found = found
	shipped := e.shipped()
	below, off := shipped, e.gateOff(f, privacyGate)
	var all verdict
	leave := true
	for l := range e.applying(s) {
		f.view = below
		if l.Team == "" {
			f.view = shipped
		}
		v := f.treat(ctx, l)
		if !l.Audit && !off {
			below = f.view
		} else if l.Team == "" && (off || !l.Staged) { // what it allows must not count
			f.view = shipped
			leave = leave && e.defaults.finding().settings.run(ctx, f).leaves()
		}
		leave = leave && v.leaves()
		if !off {
			all.add(v)
		}
	}
	for i := range all.findings {
		all.findings[i].Incidental = true
	}
	t := Treatment{Action: event.Redact, Findings: all.decision().Findings}
	switch {
	case slices.ContainsFunc(t.Findings, func(f Finding) bool { return f.Stops() && f.Outcome == event.Deny }):
		t.Action = event.Block
	case leave:
		t.Action = event.Leave
	}
	return t
}

// treat returns what a layer says of the finding, with the default policy's action as its one setting.
func (f *facts) treat(ctx context.Context, l *layer) (v verdict) {
	rules, err := l.compiled()
	if err != nil {
		return v // it refuses the work at the gates, and no action means to redact
	}
	f.layer, f.audit = l, l.Audit
	for _, stage := range []*stage{rules.gates[privacyGate].settings, rules.finding.settings} {
		set := stage.run(ctx, f)
		f.settings, f.unsettled = f.settings.with(set.settings), f.unsettled || set.fleeting
		v.add(set)
	}
	shipped := l.defaults.finding()
	action := shipped.settings.run(ctx, f)
	v.add(action)
	v.add(shipped.objections.run(ctx, f))
	v.add(rules.finding.objections.run(ctx, f))
	v.settings = action.settings
	return v
}

func (v verdict) leaves() bool { return v.settings[actionRule] == ast.String(event.Leave) }

// try runs the rules on a finding of each class in each place.
func (r gateRules) try(ctx context.Context, f *facts) (v verdict) {
	if r == (gateRules{}) {
		return v
	}
	f = &facts{situation: situation{Standing: f.Standing}, view: f.view}
	f.call = footprint.Of(nil, f.Project, f.Account.Home)
	for _, place := range event.Places() {
		for _, found := range []Found{
			{Kind: "password", Class: detect.Secret},
			{Kind: "email", Class: detect.Personal},
			{Kind: "id", Class: detect.Custom},
		} {
			f.found, f.found.Place = found, place
			v.add(r.settings.run(ctx, f))
			v.add(r.objections.run(ctx, f))
		}
	}
	return v
}

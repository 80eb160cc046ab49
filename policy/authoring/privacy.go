package authoring

import (
	"context"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

const privacyGate = "privacy"

// breachOf stands in for what only a device knows: with the gateway on, a host that can be pinned is taken to be.
func breachOf(host hosts.Host) string {
	if _, pinnable := host.(hosts.Pinnable); pinnable {
		return ""
	}
	return "the requests of " + host.Spec().Title + " cannot be sent through the gateway"
}

// finder searches a prompt or a call as a device would under some policy.
type finder struct{ detector *detect.Detector }

// find returns each kind in the prompt or in q's call, and in what a receipt says was taken out of them.
func (f finder) find(
	ctx context.Context, engine *policy.Engine, q policy.Question, prompt string, receipt *event.Receipt,
) (all []policy.Found) {
	detector := f.detector.With(engine.Privacy(ctx, q.Standing).Patterns)
	in, found := policy.Found{Place: event.InPrompt}, detector.Find(prompt)
	if q.Call != nil {
		in, found = policy.Found{Place: event.InToolCall, Tool: q.Call.Kind}, detector.FindJSON(q.Call.Input)
	}
	if receipt != nil {
		for _, gone := range receipt.Found {
			if gone.Action != event.Leave || gone.Class == string(detect.Secret) {
				found = append(found, detect.Finding{Kind: gone.Kind, Class: detect.Class(gone.Class)})
			}
		}
	}
	for _, one := range found {
		if in.Kind, in.Class = one.Kind, one.Class; !slices.Contains(all, in) {
			all = append(all, in)
		}
	}
	return all
}

// decide is Decide for a release that may differ in its privacy rules. Beside the decision it returns
// the effects that no finding tells of: each kind that is redacted, and the level of capture.
func (r *replaying) decide(
	ctx context.Context, engine *policy.Engine, q policy.Question, a *Archived, blind []reader,
) (event.Outcome, map[string]string) {
	if !r.screen.privacy {
		return effects(engine.Decide(ctx, q), blind)
	}
	q.Found = r.finder.find(ctx, engine, q, a.Content.Text, a.Receipt)
	d := engine.Decide(ctx, q)
	outcome, byRule := effects(d, blind)
	if slices.ContainsFunc(blind, func(r reader) bool { return r.setting }) {
		return outcome, byRule
	}
	for _, found := range q.Found {
		if engine.Treat(ctx, q.Standing, found).Action != event.Leave {
			byRule["redact:"+found.Kind] = string(event.Redact)
		}
	}
	if d.Capture == event.Metadata || d.Capture == event.Nothing {
		byRule["capture"] = string(d.Capture)
	}
	return outcome, byRule
}

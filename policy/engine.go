// Package policy asks Rego what may happen, and decides nothing itself.
//
// An Engine is the default policy (package rego) compiled together with an
// admin's files (package bundle). Decide turns a Question into the input document
// (input.go), runs the rules of each gate that applies (stage.go), and returns
// what they found. Check is the stricter reading that comes before publishing.
//
// Each deny, ask, warn or withhold rule is its own OPA query (rule.go). That is
// how an error can be laid at the door of one rule, and how a rule that cannot
// match can be skipped (index.go). A hook waits for the answer, so only the part
// of the input that the rules can read is built (reach.go), and an answer that
// depends on the Standing alone is reused (cache.go). None of this changes what
// a rule means to stock OPA.
package policy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Options says what an Engine is made from.
type Options struct {
	Release  bundle.Release // zero for the default policy alone
	Revision int64
	Reviews  []protocol.Review // the agent's own rows of the review table
}

// Engine is one revision of policy, ready to decide. It is safe for concurrent use.
type Engine struct {
	revision int64
	reviews  reviewTable

	capture  *stage // the withhold rules
	standing *stage // the host and consent gates
	tool     *stage // the tool gate
}

// New compiles a policy and tries it on a few everyday questions. Unlike Check it
// accepts input fields that it does not know, because the server that published
// the policy may be newer than this agent.
func New(ctx context.Context, options Options) (*Engine, error) {
	p, err := load(ctx, options.Release.Base.Source)
	if err != nil {
		return nil, err
	}
	return start(ctx, p, options)
}

func start(ctx context.Context, p *program, options Options) (*Engine, error) {
	reviews, err := newReviewTable(options.Reviews, p.reviews)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		revision: options.Revision,
		reviews:  reviews,
		capture:  newStage(p, p.rules(consentGate, withhold)),
		standing: newStage(p, slices.Concat(p.objections(hostGate), p.objections(consentGate))),
		tool:     newStage(p, p.objections(toolGate)),
	}
	if err := e.smokeTest(ctx); err != nil {
		return nil, err
	}
	return e, nil
}

// Revision returns the revision of the policy; 0 is the default policy alone.
func (e *Engine) Revision() int64 { return e.revision }

// Review returns what the review table says of a host's version and mode.
func (e *Engine) Review(host, version, mode string) protocol.ReviewStatus {
	return e.reviews.find(host, version, mode).Status
}

// Decide answers a question. It cannot fail: a rule that does is a finding.
func (e *Engine) Decide(ctx context.Context, q Question) Decision {
	return e.evaluate(ctx, q).decision()
}

func (e *Engine) evaluate(ctx context.Context, q Question) verdict {
	gated := q.Moment == atStart || q.Moment == atPrompt || q.Moment == atTool
	if !gated {
		q.Moment = ""
	}
	if q.Moment == atTool && q.Call == nil {
		q.Call = &event.Call{Kind: event.Other, Unreadable: true}
	}
	f := newFacts(q, e.reviews, time.Now())

	var v verdict
	v.add(e.capture.run(ctx, f))
	if !gated {
		return verdict{withhold: v.withhold} // there is nothing left to refuse
	}
	v.add(e.standing.run(ctx, f))
	if q.Moment == atTool {
		v.add(e.tool.run(ctx, f))
	}
	return v
}

// smokeTest keeps a rule that fails on everyday work from refusing all of it.
func (e *Engine) smokeTest(ctx context.Context) error {
	anonymous := Standing{
		Device:  Device{Hostname: "laptop", OS: "linux", Managed: true},
		Account: Account{Name: "sam", Home: "/home/sam"},
		Host:    Host{Name: "claude-code", Version: "1.0.0", Mode: "interactive", Permission: "default"},
		Project: "/home/sam/app",
	}
	known := anonymous
	known.Person = Person{Email: "sam@example.com", Team: "example/eng", Role: "member"}
	known.Account.Consented = true
	list := &event.Call{Name: "Bash", Kind: event.Shell, Script: "ls -l src", Input: []byte(`{"command":"ls -l src"}`)}
	read := &event.Call{Name: "Read", Kind: event.Read, Paths: []string{"a.go"}, Input: []byte(`{"file_path":"a.go"}`)}

	for _, q := range []Question{
		{Standing: anonymous, Moment: atStart},
		{Standing: anonymous, Moment: atTool, Call: read},
		{Standing: known, Moment: atPrompt},
		{Standing: known, Moment: atTool, Call: list},
	} {
		if err := e.evaluate(ctx, q).failure; err != nil {
			return fmt.Errorf("%w; it fails on everyday work, at the moment %q, and would refuse it", err, q.Moment)
		}
	}
	return nil
}

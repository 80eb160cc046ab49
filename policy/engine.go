// Package policy asks Rego what may happen, and decides nothing itself.
//
// An Engine is the default policy (package rego) and the layers of a release
// (package bundle). Decide turns a Question into the input document (input.go,
// with package footprint for a tool call), has each layer that applies judge it
// (judge.go), and returns what they found, less what grants lift (grant.go). Check
// is the stricter reading that comes before publishing.
//
// Each layer is compiled by itself (layer.go), so that none can see or change
// another. So is the default policy, once for them all (defaults.go): only the
// values of a layer's settings reach it (settings.go).
//
// Each deny, ask, warn or withhold rule is its own OPA query (rule.go). That is
// how an error can be laid at the door of one rule, and how a rule that cannot
// match can be skipped (index.go). A hook waits for the answer, so only the part
// of the input that the rules can read is built (reach.go), and an answer that
// depends on the Standing alone is reused (cache.go). None of this changes what
// a rule means to stock OPA.
package policy

import (
	"cmp"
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
	// Tried says that this device has accepted the release before. The Stage and the
	// teams' layers are then not tried again, nor compiled until someone needs them.
	Tried bool
}

// Engine is one revision of policy, ready to decide. It is safe for concurrent use.
type Engine struct {
	release  bundle.Release
	revision int64
	reviews  reviewTable // the agent's own rows, and the release's approvals
	defaults *defaults

	base, staged *layer
	teams        []*layer // each before those below it
	patterns     patternCache
}

// New compiles a release and tries each layer on a few everyday questions. Unlike
// Check it accepts input fields that it does not know, because the server that
// published the release may be newer than this agent.
func New(ctx context.Context, options Options) (*Engine, error) {
	if err := options.Release.Validate(); err != nil {
		return nil, err
	}
	e := &Engine{release: options.Release, revision: options.Revision}
	var err error
	if e.reviews, err = agentReviews(slices.Concat(options.Reviews, options.Release.Reviews)); err != nil {
		return nil, err
	}
	if e.defaults, err = newDefaults(); err != nil {
		return nil, err
	}
	for part := range e.release.Parts() {
		l := newLayer(context.WithoutCancel(ctx), part, e.defaults)
		switch {
		case part.Team != "":
			e.teams = append(e.teams, l)
			l = newLayer(ctx, part, e.defaults) // tried and dropped: few teams ever use one device
		case part.Staged:
			e.staged = l
		default:
			e.base = l
		}
		if options.Tried && l != e.base {
			continue
		}
		if err := l.smokeTest(ctx); err != nil {
			return nil, part.Blame(err)
		}
	}
	return e, nil
}

// Revision returns the revision of the policy; 0 is the default policy alone.
func (e *Engine) Revision() int64 { return e.revision }

// Review returns what the Base's review table says of a host's version and mode.
func (e *Engine) Review(host, version, mode string) protocol.ReviewStatus {
	base, _ := e.base.compiled() // New has seen it compile
	return slices.Concat(e.reviews, base.reviews).find(host, version, mode).Status
}

// Off reports whether a switch, such as "adapter:codex", is off for a member of team.
func (e *Engine) Off(team, name string) bool { return e.release.Off(team, name) }

// Decide answers a question. It cannot fail: a rule that does is a finding.
func (e *Engine) Decide(ctx context.Context, q Question) Decision {
	f := newFacts(q, time.Now())
	staged := e.isStaged(q.Standing)
	v := e.guardSkills(ctx, f, e.judge(ctx, f, staged))
	for _, found := range q.Found {
		v.findings = append(v.findings, e.Treat(ctx, q.Standing, found).Findings...)
	}
	d := v.decision()
	d.Staged = staged
	e.grant(&d, q)
	return d
}

func (e *Engine) isStaged(s Standing) bool {
	return e.staged != nil && e.release.Stage.Covers(s.Person.Team, s.name())
}

// smokeTest keeps a rule that fails on everyday work from refusing all of it.
func (l *layer) smokeTest(ctx context.Context) error {
	rules, err := l.compiled()
	if err != nil {
		return err
	}
	anonymous := Standing{
		Device:  Device{Hostname: "laptop", OS: "linux", Managed: true, State: "/var/lib/halofy"},
		Account: Account{Name: "sam", Home: "/home/sam"},
		Host:    Host{Name: "claude-code", Version: "1.0.0", Mode: "interactive", Permission: "default"},
		Project: "/home/sam/app",
	}
	known := anonymous
	known.Person = Person{Email: "sam@example.com", Team: cmp.Or(l.Team, "example/eng"), Role: "member"}
	known.Account.Consented = true
	if l.Team != "" {
		anonymous = known // it never sees anyone else
	}
	list := &event.Call{Name: "Bash", Kind: event.Shell, Script: "ls -l src", Input: []byte(`{"command":"ls -l src"}`)}
	read := &event.Call{Name: "Read", Kind: event.Read, Paths: []string{"a.go"}, Input: []byte(`{"file_path":"a.go"}`)}
	budget := &Budget{Known: true, Metered: true, Limits: []protocol.Balance{{
		Limit: protocol.Limit{ID: "1", Scope: known.Person.Team, Per: "day", Micros: new(int64(50e6))},
		Spent: protocol.Amount{Micros: 1e6, Tokens: 1e5}, Resets: time.Now().Add(time.Hour).UTC(), Zone: "UTC",
	}}}

	for _, q := range []Question{
		{Standing: anonymous, Moment: atStart},
		{Standing: anonymous, Moment: atTool, Call: read},
		{Standing: known, Moment: atPrompt, Budget: budget},
		{Standing: known, Moment: atTool, Call: list, Budget: budget},
		{Standing: known, Moment: atResult, Call: list, Budget: budget},
	} {
		f := newFacts(q, time.Now())
		f.view = view{reviews: rules.reviews, audit: l.Audit, unsettled: true} // which keeps it out of the caches
		var v verdict
		v.add(rules.capture.run(ctx, f))
		v.add(rules.level.run(ctx, f))
		for _, gate := range f.gates() {
			v.add(rules.gates[gate].settings.run(ctx, f))
			v.add(rules.gates[gate].objections.run(ctx, f))
		}
		v.add(rules.finding.try(ctx, f))
		if v.failure != nil {
			return fmt.Errorf("%w; it fails on everyday work, at the moment %q, and would refuse it", v.failure, q.Moment)
		}
	}
	return nil
}

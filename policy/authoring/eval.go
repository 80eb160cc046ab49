package authoring

import (
	"cmp"
	"context"
	"encoding/json"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/policy/detect"
	"halofy-agent/policy/footprint"
	"halofy-agent/policy/shell"
	"halofy-agent/protocol/event"
)

// Evaluation is a decision, and what led to it.
type Evaluation struct {
	Outcome  event.Outcome    `json:"outcome"`
	Findings []Finding        `json:"findings"`
	Withhold []event.Category `json:"withhold,omitempty"`
	Capture  event.Level      `json:"capture"`
	Gateway  bool             `json:"gateway"`
	Found    []Found          `json:"found,omitempty"`
	Commands []Command        `json:"commands,omitempty"`
	// Unparsed means that some of the script did not parse, so Commands may be incomplete.
	Unparsed bool            `json:"unparsed,omitempty"`
	Paths    []string        `json:"paths,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
}

// Found is a kind of secret or personal data in the prompt or call, and what would be done about it.
type Found struct {
	Kind   string       `json:"kind"`
	Class  detect.Class `json:"class"`
	Place  event.Place  `json:"place"`
	Action event.Action `json:"action"`
}

// Finding is one rule's objection, and where the rule is.
type Finding struct {
	event.Rule
	Place
	Message   string `json:"message"`
	Grantable string `json:"grantable,omitempty"` // who may approve an exception
}

// Effect words what the finding does, such as "deny (audit)".
func (f Finding) Effect() string { return effectOf(policy.Finding{Rule: f.Rule}) }

// Command is the gist of one of input.tool.commands.
type Command struct {
	Argv       []string `json:"argv"`
	Via        []string `json:"via,omitempty"`
	Unresolved bool     `json:"unresolved,omitempty"`
	Dynamic    bool     `json:"dynamic,omitempty"`
}

// Eval decides a question as a device would if src were all that is published.
func Eval(ctx context.Context, src bundle.Source, q policy.Question, prompt string) (Evaluation, error) {
	engine, err := engineOf(ctx, bundle.Release{Base: bundle.Layer{Source: src}})
	if err != nil {
		return Evaluation{}, err
	}
	q.Found = finder{detect.New()}.find(ctx, engine, q, prompt, nil)
	d := engine.Decide(ctx, q)
	e := Evaluation{
		Outcome: d.Outcome, Findings: []Finding{}, Withhold: d.Withhold,
		Capture: cmp.Or(d.Capture, event.Full), Gateway: engine.Privacy(ctx, q.Standing).Gateway,
		Paths: footprint.Paths(q.Call, q.Project, q.Account.Home),
	}
	for _, f := range q.Found {
		e.Found = append(e.Found, Found{f.Kind, f.Class, f.Place, engine.Treat(ctx, q.Standing, f).Action})
	}
	for _, f := range d.Findings {
		e.Findings = append(e.Findings, Finding{f.Rule, placeIn(engine, q.Person.Team, f.ID), f.Message, f.Grantable})
	}
	if q.Call != nil && q.Call.Script != "" {
		script := shell.Parse(q.Call.Script, q.Call.Dialect)
		e.Unparsed = script.Unparsed
		for _, c := range script.Commands {
			e.Commands = append(e.Commands, Command{c.Argv, c.Via, c.Unresolved, c.Dynamic})
		}
	}
	return e, ctx.Err()
}

// placeIn finds the rule that gave a finding its id.
func placeIn(engine *policy.Engine, team, id string) Place {
	info, _ := engine.Rule(team, id)
	return Place{info.File, info.Line}
}

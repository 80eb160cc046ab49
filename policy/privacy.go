package policy

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// The settings of halofy.privacy that Go reads, and the default policy's rule that picks an action.
const (
	gatewaySetting   = "gateway"
	upstreamsSetting = "upstreams"
	portSetting      = "gateway_port"
	requiredSetting  = "required"
	patternsSetting  = "patterns"
	excludeSetting   = "allow_exclude"
	captureSetting   = "capture"
	allowSetting     = "allow"
	redactSetting    = "redact"
	blockSetting     = "block"
	actionRule       = "action"
)

// Privacy is the settings of halofy.privacy for one Standing.
type Privacy struct {
	Gateway  bool // also true where Required is
	Required bool
	// Upstreams has a base URL for each API that does not go to the provider's own.
	Upstreams  map[string]string
	Port       int // 0 leaves it to the gateway
	MayExclude bool
	// Patterns is nil if there are none, and the same pointer for the same patterns.
	Patterns *detect.Patterns
	// MayObject is false if no finding could be objected to, so that a text
	// which is not going to be kept need not be searched.
	MayObject bool
	// Err is why a setting could not be worked out. Its value is then not to be relied on.
	Err error
}

// Privacy returns the settings in force. Unless a layer sets one, it evaluates nothing.
func (e *Engine) Privacy(ctx context.Context, s Standing) Privacy {
	p := Privacy{MayExclude: e.defaults.values.flag(excludeSetting)}
	var f *facts
	var patterns []*ast.Term
	for l := range e.applying(s) {
		rules, err := l.compiled()
		if err != nil {
			p.Err = cmp.Or(p.Err, l.Blame(err))
			continue
		}
		p.MayObject = p.MayObject || rules.finding != gateRules{}
		stage := rules.gates[privacyGate].settings
		if stage == nil {
			continue
		}
		if f == nil {
			f = newFacts(Question{Standing: s}, time.Now())
		}
		f.view = view{reviews: e.reviews, audit: l.Audit, layer: l}
		set := stage.run(ctx, f)
		if own, some := set.settings[patternsSetting]; some {
			patterns = append(patterns, ast.NewTerm(own))
		}
		if !l.Audit && !e.gateOff(f, privacyGate) {
			p.take(set, l)
		}
	}
	p.Patterns = e.patterns.compile(patterns)
	return p
}

// take adds one layer's settings, which can only make things stricter.
func (p *Privacy) take(set verdict, l *layer) {
	p.Err = cmp.Or(p.Err, set.failure)
	p.Required = p.Required || set.settings.flag(requiredSetting)
	p.Gateway = p.Gateway || p.Required || set.settings.flag(gatewaySetting)
	p.MayObject = p.MayObject || p.Gateway
	p.MayExclude = p.MayExclude && set.settings[excludeSetting] != ast.Boolean(false)
	if table, some := set.settings[upstreamsSetting]; some && l.Team == "" {
		p.Upstreams, _ = tableOf(table)
	}
	if port, some := set.settings[portSetting].(ast.Number); some && l.Team == "" {
		p.Port, _ = port.Int()
	}
}

func (s settings) flag(name string) bool { return s[name] == ast.Boolean(true) }

// least returns the level that captures less. "" stands for no level.
// takePrivacy keeps those of halofy.privacy's rules that are not asked at the gates, and returns the rest.
func (s *ruleSet) takePrivacy(set, objections []*rule) ([]*rule, []*rule) {
	level, set := split(set, func(r *rule) bool { return r.name == captureSetting })
	actions, set := split(set, isAction)
	incidental, objections := split(objections, s.program.readsFinding)
	s.level = newStage(s.program, level)
	s.finding = gateRules{newStage(s.program, actions), newStage(s.program, incidental)}
	return set, objections
}

func (d *defaults) declarePrivacy() {
	compiled := sync.OnceValues(func() (*stage, gateRules) {
		p := d.program(privacyGate)
		incidental, standing := split(p.objections(builtInRoot, privacyGate), p.readsFinding)
		ref := refTo(builtInRoot, privacyGate, actionRule)
		source, query := p.compiler.GetRulesExact(ref)[0], yielding(nil, ast.NewTerm(ref))
		// It is read like a setting, so that a verdict keeps its value. The query stands in for
		// its body, whose first branch would otherwise let the index skip the others.
		action := &rule{
			source: &ast.Rule{Head: source.Head, Body: query, Location: source.Location},
			gate:   privacyGate, name: actionRule, id: actionRule, query: query,
			setting: &setting{name: actionRule, gate: privacyGate, fallback: ast.StringTerm(string(event.Redact))},
		}
		return newStage(p, standing), gateRules{newStage(p, []*rule{action}), newStage(p, incidental)}
	})
	d.gates[privacyGate] = func() *stage { standing, _ := compiled(); return standing }
	d.finding = func() gateRules { _, finding := compiled(); return finding }
}

func isAction(r *rule) bool {
	return slices.Contains([]string{allowSetting, redactSetting, blockSetting}, r.name)
}

func (p *program) readsFinding(r *rule) bool {
	input, _ := reachOf(p.compiler, []*rule{r})
	return input.fields["finding"] != nil
}

func split(rules []*rule, fits func(*rule) bool) (fitting, rest []*rule) {
	for _, r := range rules {
		if fits(r) {
			fitting = append(fitting, r)
		} else {
			rest = append(rest, r)
		}
	}
	return fitting, rest
}

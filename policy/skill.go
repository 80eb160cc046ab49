package policy

import "context"

// skillRules is the package of the default rules that guard managed skills.
const skillRules = "skill"

// The ways in which a hook can name a skill.
const (
	ByTool    = "tool"    // the host's tool for skills
	ByCommand = "command" // a command in a prompt
	ByFile    = "file"    // a path within its folder
)

// Skill is what is known of a skill that the organization manages, or lately did.
type Skill struct {
	Name string
	By   string
	// Published is the digest that it should have, or empty if it is retired.
	Published string
	// Found has the digest of each copy of ours that the host could load.
	Found []string
	// Own means that the person has a skill or a command of the same name.
	Own bool
	// Cached means that the host keeps a skill's text from the start of a conversation.
	Cached bool
	// Predates means that the conversation began before the skill's files were last replaced or
	// removed. It is nil if that is not known.
	Predates *bool
}

func describeSkill(o object, s Skill) {
	o.text("name", s.Name)
	o.text("by", s.By)
	o.text("published", s.Published)
	o.texts("found", func() []string { return s.Found })
	o.flag("own", s.Own)
	o.flag("cached", s.Cached)
	if s.Predates != nil {
		o.flag("predates", *s.Predates)
	}
}

// guardSkills adds what the skill guard finds. Its rules are neither compiled nor run until a
// hook is about a managed skill.
func (e *Engine) guardSkills(ctx context.Context, f *facts, v verdict) verdict {
	if len(f.skills) > 0 && !e.gateOff(f, toolGate) {
		f.view = e.shipped()
		v.add(e.defaults.gates[skillRules]().run(ctx, f))
	}
	return v
}

// compileSkills counts the guard as part of the tool gate, whose switch turns it off.
func (d *defaults) compileSkills() *stage {
	p := d.program(skillRules)
	rules := p.objections(builtInRoot, skillRules)
	for _, r := range rules {
		r.gate = toolGate
	}
	return newStage(p, rules)
}

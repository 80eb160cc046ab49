package policy

import (
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/footprint"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// inputVersion is the version of the document that rego/input.schema.json describes.
const inputVersion = 1

// facts is what the input document is built from.
type facts struct {
	situation
	view
	call   footprint.Call
	budget *Budget
	skills []Skill

	enforcing, auditing time.Duration // how long rules have run
}

func newFacts(q Question, now time.Time) *facts {
	if !slices.Contains([]string{atStart, atPrompt, atTool, atResult}, q.Moment) {
		q.Moment = ""
	}
	if q.Moment == atTool && q.Call == nil {
		q.Call = &event.Call{Kind: event.Other, Unreadable: true}
	}
	f := &facts{
		situation: situation{Standing: q.Standing, moment: q.Moment},
		call:      footprint.Of(q.Call, q.Project, q.Account.Home),
		budget:    q.Budget,
		skills:    q.Skills,
	}
	f.call.Caseless = q.Device.OS == "darwin" || q.Device.OS == "windows"
	// Rules see whole days and no clock, so their verdicts keep until the next day.
	if !q.Account.FirstSeen.IsZero() {
		f.daysSeen = max(0, int(now.Sub(q.Account.FirstSeen)/(24*time.Hour)))
	}
	f.Account.FirstSeen = time.Time{}
	return f
}

// gates returns the gates that apply at this moment.
func (f *facts) gates() []string {
	gates := make([]string, 0, 5)
	switch f.moment {
	case atTool:
		gates = append(gates, hostGate, consentGate, privacyGate, toolGate)
	case atStart, atPrompt:
		gates = append(gates, hostGate, consentGate, privacyGate)
	}
	if f.budget != nil && f.moment != atStart && f.moment != "" {
		gates = append(gates, budgetGate)
	}
	return gates
}

// describe gives as much of the input as is wanted. With an error, some of that is missing.
func (f *facts) describe(doc object) error {
	doc.number("version", inputVersion)
	doc.text("moment", f.moment)
	doc.text("team", f.Person.Team)
	doc.texts("teams", func() []string {
		teams := protocol.Lineage(f.Person.Team)
		slices.Reverse(teams) // rules see the outermost first
		return teams
	})
	f.folder(doc, "project", f.Project)
	if f.Person.Email != "" {
		doc.nest("person", f.person)
	}
	doc.nest("device", f.device)
	doc.nest("account", f.account)
	doc.nest("host", f.host)
	if f.call.Call != nil {
		doc.nest("tool", f.tool)
	}
	if f.budget != nil {
		doc.nest("budget", f.describeBudget)
	}
	if f.found.Kind != "" {
		doc.nest("finding", f.found.describe)
	}
	if len(f.skills) > 0 && doc.wants("skills") {
		nestEach(doc, "skills", f.skills, describeSkill)
	}
	return f.call.Err()
}

func (f *facts) folder(o object, name, folder string) {
	o.put(name, func() *ast.Term { return ast.StringTerm(f.call.Clean(folder)) })
}

func (f *facts) person(o object) {
	o.text("email", f.Person.Email)
	o.text("team", f.Person.Team)
	o.text("role", f.Person.Role)
}

func (f *facts) device(o object) {
	o.text("id", f.Device.ID)
	o.text("hostname", f.Device.Hostname)
	o.text("os", f.Device.OS)
	o.flag("managed", f.Device.Managed)
	f.folder(o, "state", f.Device.State)
}

func (f *facts) account(o object) {
	o.text("name", f.Account.Name)
	f.folder(o, "home", f.Account.Home)
	o.number("days_seen", int64(f.daysSeen))
	o.flag("consented", f.Account.Consented)
	o.flag("paused", f.Account.Paused)
}

func (f *facts) host(o object) {
	o.text("name", f.Host.Name)
	o.text("version", f.Host.Version)
	o.text("mode", f.Host.Mode)
	o.text("permission", f.Host.Permission)
	o.text("model", f.Host.Model)
	f.folder(o, "profile", f.Host.Profile)
	o.text("breach", f.Host.Breach)
	o.flag("stranded", f.Host.Stranded)
	if o.wants("review") || o.wants("review_note") {
		row := f.reviews.find(f.Host.Name, f.Host.Version, f.Host.Mode)
		o.text("review", string(row.Status))
		o.text("review_note", row.Note)
	}
	if o.wants("evidence") || o.wants("can") {
		f.declared(o)
	}
}

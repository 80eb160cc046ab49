package policy

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/detect"
	"halofy-agent/policy/guard"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// inputVersion is the version of the document that rego/input.schema.json describes.
const inputVersion = 1

// facts is what the input document is built from.
type facts struct {
	situation
	view
	call   call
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
		call:      newCall(q.Call, q.Project, q.Account.Home),
		budget:    q.Budget,
		skills:    q.Skills,
	}
	f.call.caseless = q.Device.OS == "darwin" || q.Device.OS == "windows"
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
	if f.call.folders.exhausted() {
		return errTooManyPaths
	}
	return nil
}

func (f *facts) folder(o object, name, folder string) {
	o.put(name, func() *ast.Term { return ast.StringTerm(f.call.folders.named(folder)) })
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

func (f *facts) tool(o object) {
	c := &f.call
	o.text("name", c.Name)
	o.text("kind", string(cmp.Or(c.Kind, event.Other)))
	o.text("script", c.Script)
	o.text("server", c.Server)
	o.text("target", c.Target)
	o.flag("unreadable", c.Unreadable)
	if c.Kind == event.Shell {
		o.text("dialect", cmp.Or(c.Dialect, "posix"))
	} else {
		o.text("dialect", "")
	}
	o.put("unparsed", func() *ast.Term { return ast.InternedTerm(c.script().Unparsed) })
	o.put("placeholder", func() *ast.Term { return ast.InternedTerm(detect.HoldsPlaceholder(c.Input)) })
	o.texts("paths", c.paths)
	o.texts("changes", func() []string { return pathsOf(c.changes()) })
	o.put("credential_file", func() *ast.Term { return ast.InternedTerm(len(c.credentials()) > 0) })
	if o.wants("commands") {
		nestEach(o, "commands", c.commands(), c.describeCommand)
	}
	if o.wants("urls") {
		nestEach(o, "urls", c.urls(), describeURL)
	}
	if o.wants("guarded") {
		nestEach(o, "guarded", f.guarded(), func(o object, file guard.File) {
			o.text("path", file.Path)
			o.text("kind", string(file.Kind))
		})
	}
	if o.wants("input") {
		if raw, err := ast.ValueFromReader(bytes.NewReader(c.Input)); err == nil {
			o.put("input", func() *ast.Term { return ast.NewTerm(raw) })
		}
	}
}

func (c *call) describeCommand(o object, command *command) {
	files := func(name string, names []string) {
		o.texts(name, func() []string { return c.resolve(nil, command.dir, names...) })
	}
	o.texts("argv", func() []string { return command.Argv })
	o.text("program", command.Path)
	o.texts("via", func() []string { return command.Via })
	o.texts("env", func() []string { return command.Env })
	o.text("dir", command.dir)
	files("reads", command.Reads)
	files("writes", command.Writes)
	o.texts("changes", func() []string { return pathsOf(c.changesBy(command)) })
	o.texts("credential_files", func() []string {
		return slices.DeleteFunc(slices.Clone(c.pathsIn(command)), func(path string) bool {
			_, found := slices.BinarySearch(c.credentials(), path)
			return !found
		})
	})
	o.flag("contained", command.Contained())
	o.flag("unresolved", command.Unresolved)
	o.flag("dynamic", command.Dynamic)
}

func describeURL(o object, url string) {
	scheme, host := splitURL(url)
	o.text("url", url)
	o.text("scheme", scheme)
	o.text("host", host)
}

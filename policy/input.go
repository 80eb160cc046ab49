package policy

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/detect"
	"halofy-agent/policy/shell"
	"halofy-agent/protocol/event"
)

// inputVersion is the version of the document that rego/input.schema.json describes.
const inputVersion = 1

// facts is what the input document is built from.
type facts struct {
	situation
	reviews reviewTable
	call    call
}

func newFacts(q Question, reviews reviewTable, now time.Time) *facts {
	f := &facts{
		situation: situation{Standing: q.Standing, moment: q.Moment},
		reviews:   reviews,
		call:      newCall(q.Call, q.Project, q.Account.Home),
	}
	// Rules see whole days and no clock, so their verdicts keep until the next day.
	if !q.Account.FirstSeen.IsZero() {
		f.daysSeen = max(0, int(now.Sub(q.Account.FirstSeen)/(24*time.Hour)))
	}
	f.Account.FirstSeen = time.Time{}
	return f
}

// document builds as much of the input as is wanted. With an error, some of that is missing.
func (f *facts) document(wanted *reach) (*ast.Term, error) {
	doc := newObject(wanted)
	doc.number("version", inputVersion)
	doc.text("moment", f.moment)
	doc.text("team", f.Person.Team)
	doc.put("teams", func() *ast.Term { return listOf(lineage(f.Person.Team), ast.StringTerm) })
	doc.put("project", func() *ast.Term { return ast.StringTerm(f.call.folders.named(f.Project)) })
	if f.Person != (Person{}) {
		doc.nest("person", f.person)
	}
	doc.nest("device", f.device)
	doc.nest("account", f.account)
	doc.nest("host", f.host)
	if f.call.Call != nil {
		doc.nest("tool", f.call.describe)
	}
	if f.call.folders.exhausted() {
		return doc.term(), errTooManyPaths
	}
	return doc.term(), nil
}

func (f *facts) person(o object) {
	o.text("email", f.Person.Email)
	o.text("team", f.Person.Team)
	o.text("role", f.Person.Role)
}

func (f *facts) device(o object) {
	o.text("hostname", f.Device.Hostname)
	o.text("os", f.Device.OS)
	o.flag("managed", f.Device.Managed)
}

func (f *facts) account(o object) {
	o.text("name", f.Account.Name)
	o.put("home", func() *ast.Term { return ast.StringTerm(f.call.folders.named(f.Account.Home)) })
	o.number("days_seen", f.daysSeen)
	o.flag("consented", f.Account.Consented)
	o.flag("paused", f.Account.Paused)
}

func (f *facts) host(o object) {
	o.text("name", f.Host.Name)
	o.text("version", f.Host.Version)
	o.text("mode", f.Host.Mode)
	o.text("permission", f.Host.Permission)
	o.text("model", f.Host.Model)
	if o.wants("review") || o.wants("review_note") {
		row := f.reviews.find(f.Host.Name, f.Host.Version, f.Host.Mode)
		o.text("review", string(row.Status))
		o.text("review_note", row.Note)
	}
}

func (c *call) describe(o object) {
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
	o.put("commands", func() *ast.Term { return listOf(c.script().Commands, c.command) })
	o.put("paths", func() *ast.Term { return listOf(c.paths(), ast.StringTerm) })
	o.put("urls", func() *ast.Term { return listOf(c.urls(), urlTerm) })
	o.put("credential_file", func() *ast.Term {
		return ast.InternedTerm(slices.ContainsFunc(c.paths(), detect.CredentialFile))
	})
	if o.wants("input") {
		if raw, err := ast.ValueFromReader(bytes.NewReader(c.Input)); err == nil {
			o.put("input", func() *ast.Term { return ast.NewTerm(raw) })
		}
	}
}

func (c *call) command(command shell.Command) *ast.Term {
	dir := c.folders.resolve(command.Dir, c.folders.project)
	file := func(name string) *ast.Term { return ast.StringTerm(c.folders.resolve(name, dir)) }
	return ast.ObjectTerm(
		item("argv", listOf(command.Argv, ast.StringTerm)),
		item("program", ast.StringTerm(command.Path)),
		item("via", listOf(command.Via, ast.StringTerm)),
		item("env", listOf(command.Env, ast.StringTerm)),
		item("dir", ast.StringTerm(dir)),
		item("reads", listOf(command.Reads, file)),
		item("writes", listOf(command.Writes, file)),
		item("unresolved", ast.InternedTerm(command.Unresolved)),
		item("dynamic", ast.InternedTerm(command.Dynamic)),
	)
}

func urlTerm(url string) *ast.Term {
	scheme, host := splitURL(url)
	return ast.ObjectTerm(
		item("url", ast.StringTerm(url)), item("scheme", ast.StringTerm(scheme)), item("host", ast.StringTerm(host)))
}

// lineage returns a team and each one above it, from the top.
func lineage(team string) []string {
	var teams []string
	for i := 1; i <= len(team); i++ {
		if i == len(team) || team[i] == '/' {
			teams = append(teams, team[:i])
		}
	}
	return teams
}

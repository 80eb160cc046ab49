package authoring

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Archived is one line of an export.
type Archived struct {
	event.Event
	Person  string `json:"person"`
	Team    string `json:"team"`
	Device  string `json:"device"`
	Account string `json:"account"`
}

// Selection narrows a replay. An empty field selects all.
type Selection struct {
	Person, Team, Host, Session string
	Since, Until                time.Time
}

func (s Selection) has(a *Archived) bool {
	team := strings.ToLower(strings.Trim(s.Team, "/"))
	return (s.Person == "" || strings.EqualFold(s.Person, a.Person)) &&
		(s.Team == "" || protocol.Inherits(a.Team, team)) &&
		cmp.Or(s.Host, a.Host) == a.Host && cmp.Or(s.Session, a.Session) == a.Session &&
		!a.Time.Before(s.Since) && (s.Until.IsZero() || a.Time.Before(s.Until))
}

// Directory is what the server knows today, and an event does not tell.
type Directory struct {
	Devices map[string]policy.Device // by id
	Roles   map[string]string        // by email address
}

// question puts an archived prompt or call to policy again. It also returns the
// fields of the input that it had to make up.
func (d Directory) question(a *Archived, host hosts.Host) (q policy.Question, missing []string) {
	missing = []string{clock, "input.budget", "input.account.days_seen", "input.device.state"}
	device, known := d.Devices[a.Device]
	if !known {
		missing = append(missing, "input.device")
	}
	role, known := d.Roles[a.Person]
	if !known {
		missing = append(missing, "input.person.role")
	}
	if a.Content.Project == "" {
		missing = append(missing, "input.project")
	}
	q = policy.Question{Moment: string(hosts.BeforePrompt), Standing: policy.Standing{
		Person:  policy.Person{Email: a.Person, Team: a.Team, Role: role},
		Device:  device,
		Account: policy.Account{Name: a.Account, Home: a.Content.Home, Consented: true},
		Host: policy.Host{
			Name: a.Host, Version: a.HostVersion, Mode: a.Mode, Permission: a.Permission, Model: a.Model,
			Profile: host.Spec().Profile(hosts.Env{Home: a.Content.Home}), Breach: breachOf(host),
		},
		Project: a.Content.Project,
	}}
	if a.Type == event.ToolCall {
		q.Moment, q.Call = string(hosts.BeforeTool), new(host.Describe(a.Tool.Name, a.Content.Input))
	}
	return q, missing
}

// bare reports whether the content that policy judged was not shared, was left out or has expired.
func (a *Archived) bare() bool {
	return a.Content == nil || a.Type == event.ToolCall && (a.Tool == nil || len(a.Content.Input) == 0)
}

// redacted returns the fields of the input in which a placeholder may stand for a secret.
func (a *Archived) redacted(placeholder *regexp.Regexp) (fields []string) {
	if a.Redactions == 0 {
		return nil
	}
	if placeholder.Match(a.Content.Input) {
		fields = []string{
			"input.tool.input", "input.tool.script", "input.tool.commands", "input.tool.paths", "input.tool.urls",
			"input.tool.changes",
		}
	}
	if placeholder.MatchString(a.Content.Project) {
		fields = append(fields, "input.project", "input.tool.commands", "input.tool.paths", "input.tool.changes")
	}
	return fields
}

// refilled returns the event with another word in the place of each secret.
func (a Archived) refilled(placeholder *regexp.Regexp) *Archived {
	a.Content = new(*a.Content)
	a.Content.Input = placeholder.ReplaceAll(a.Content.Input, []byte("0"))
	a.Content.Project = placeholder.ReplaceAllString(a.Content.Project, "0")
	return &a
}

// gist says in a line what was asked for.
func gist(call *event.Call, project string) string {
	switch {
	case call == nil:
		return "a prompt in " + project
	case call.Script != "":
		return call.Script
	case call.Kind != event.MCP && len(call.Paths)+len(call.URLs) > 0:
		return string(call.Kind) + " " + strings.Join(slices.Concat(call.URLs, call.Paths), " ")
	}
	return call.Name + " " + string(call.Input)
}

package authoring

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/policy"
	"halofy-agent/protocol/event"
)

// Scene is a made-up moment. What is left empty comes from Hook, or is an everyday value.
type Scene struct {
	policy.Standing
	SignedOut bool

	// At most one of these says what happens; with none, it is a prompt.
	Shell, Read, Write, Fetch string
	MCP                       string // SERVER/TOOL
	Tool                      string // by the host's own name
	Hook                      []byte // a payload as the host sent it

	Arguments string // of MCP or Tool, as JSON
	Prompt    string // which Question takes from Hook, if that has one
	Unpinned  bool   // the session is outside the gateway, though its host can be pinned
}

// Question puts the scene in policy's terms.
func (s *Scene) Question() (q policy.Question, err error) {
	host, known := all.Named(s.Host.Name)
	if !known {
		return q, fmt.Errorf("the host %q is unknown; use one of %s", s.Host.Name, strings.Join(all.Names(), ", "))
	}
	s.Account.Home = cmp.Or(s.Account.Home, "/home/sam")
	env := hosts.Env{Home: s.Account.Home}
	hook := hosts.Hook{Moment: hosts.BeforePrompt}
	if s.Hook != nil {
		hook, err = decode(host, hosts.Invocation{Env: env, Payload: s.Hook})
	} else if hook.Call, err = s.call(host); hook.Call != nil {
		hook.Moment = hosts.BeforeTool
	}

	if hook.Moment == hosts.BeforePrompt && len(hook.Records) > 0 && hook.Records[0].Event.Content != nil {
		s.Prompt = hook.Records[0].Event.Content.Text
	}
	if s.Host.Breach = breachOf(host); s.Host.Breach == "" && s.Unpinned {
		s.Host.Breach = "this session is not pinned to the gateway"
	}

	q = policy.Question{Standing: s.Standing, Moment: string(hook.Moment), Call: hook.Call}
	q.Project = cmp.Or(q.Project, hook.Project, s.Account.Home+"/project")
	q.Device.Hostname, q.Device.OS, q.Device.Managed = "laptop", cmp.Or(q.Device.OS, "linux"), true
	q.Account.Name, q.Account.Consented = "sam", !s.SignedOut
	q.Host.Profile = host.Spec().Profile(env)
	q.Host.Model = cmp.Or(q.Host.Model, hook.Model)
	q.Host.Mode = cmp.Or(q.Host.Mode, hook.Mode, "interactive")
	q.Host.Permission = cmp.Or(q.Host.Permission, hook.Permission, "default")
	q.Host.Version = cmp.Or(slices.Concat([]string{q.Host.Version, hook.Version}, host.Spec().Reviewed)...)
	q.CannotAsk = !host.Spec().Asks || q.Call == nil || q.Host.Mode == "headless"
	// The server keeps both in lower case.
	q.Person.Email, q.Person.Team = strings.ToLower(q.Person.Email), strings.ToLower(strings.Trim(q.Person.Team, "/"))
	if s.SignedOut {
		q.Person = policy.Person{}
	}
	return q, err
}

func decode(host hosts.Host, in hosts.Invocation) (hosts.Hook, error) {
	if !json.Valid(in.Payload) {
		return hosts.Hook{}, errors.New("the payload is not one JSON value; save what a single hook got on standard input")
	}
	hook, err := host.Decode(in)
	switch {
	case slices.Contains([]hosts.Moment{hosts.Starting, hosts.BeforePrompt, hosts.BeforeTool}, hook.Moment):
		return hook, nil // a device judges what it could read, too
	case err != nil:
		return hook, fmt.Errorf("this is not a payload of %s: %w; check --host", host.Spec().Title, err)
	}
	return hook, fmt.Errorf("rules do not run at %.80q; give the payload of a session's start, a prompt or a tool call",
		hook.Name)
}

// call returns nil for a prompt.
func (s *Scene) call(host hosts.Host) (*event.Call, error) {
	one := func(key, value string) []byte {
		arguments, _ := json.Marshal(map[string]string{key: value})
		return arguments
	}
	arguments := []byte(cmp.Or(s.Arguments, "{}"))
	server, tool, _ := strings.Cut(s.MCP, "/")
	switch {
	case !json.Valid(arguments):
		return nil, errors.New(`the arguments are not JSON; write them like '{"title": "A bug"}'`)
	case s.Shell != "":
		return describe(host, event.Shell, "Bash", one("command", s.Shell)), nil
	case s.Read != "":
		return describe(host, event.Read, "Read", one("file_path", s.Read)), nil
	case s.Write != "":
		return describe(host, event.Write, "Write", one("file_path", s.Write)), nil
	case s.Fetch != "":
		return describe(host, event.Fetch, "WebFetch", one("url", s.Fetch)), nil
	case s.MCP != "" && (server == "" || tool == ""):
		return nil, fmt.Errorf("%q does not name a server and a tool; write it like github/create_issue", s.MCP)
	case s.MCP != "":
		return describe(host, event.MCP, "mcp__"+server+"__"+tool, arguments), nil
	case s.Tool != "":
		return new(host.Describe(s.Tool, arguments)), nil
	}
	return nil, nil
}

// describe takes a call in Claude Code's words, which many hosts share. Where
// this one does not, only the call's name and input differ from its own.
func describe(host hosts.Host, kind event.Kind, name string, arguments []byte) *event.Call {
	call := host.Describe(name, arguments)
	if call.Kind != kind {
		call = claudecode.Host{}.Describe(name, arguments)
	}
	return &call
}

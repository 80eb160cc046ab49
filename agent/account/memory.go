package account

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
)

// toolPatience is how long a coding agent is kept waiting for the server.
const toolPatience = 15 * time.Second

var errPaused = errors.New("sharing is paused, so nothing was sent; the person can run `halofy-agent resume`")

// Tool passes a call of a memory tool on to the server. Its arguments leave the
// device only as the archive could have them: consented, not excluded, and redacted.
func (a *Account) Tool(ctx context.Context, call control.ToolCall) (memory.Answer, error) {
	if len(call.Arguments) > memory.MaxArguments {
		return memory.Answer{}, fmt.Errorf("the arguments are over %d KiB; shorten them", memory.MaxArguments>>10)
	}
	from := a.announced.origin(call)
	host := from.Host
	if host == "" { // a client that the person set up by hand is judged as their first connected host
		choice := a.standing.Load().subject.Consent.Now()
		connected := slices.DeleteFunc(slices.Clone(choice.Hosts), choice.Suspended)
		from.Host = cmp.Or(append(connected, "a coding agent")...)
	}
	if err := a.mayUseTools(from, call.Held); err != nil {
		return memory.Answer{}, err
	}
	if len(call.Arguments) == 0 {
		call.Arguments = json.RawMessage("{}")
	}
	shared := a.shareable(ctx, from, event.Event{
		Type: event.ToolCall, Tool: &event.Tool{Name: call.Tool, Kind: event.MCP},
		Content: &event.Content{Input: call.Arguments, Project: from.Project},
	})
	if shared == nil || shared.Input == nil {
		return memory.Answer{}, errNotShared(from.Project)
	}
	client, key, err := a.signer()
	if err != nil {
		return memory.Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, toolPatience)
	defer cancel()
	answer, err := client.Tool(ctx, key.Signer(), host, from.Session, call.Tool, shared.Input)
	return answer, unanswered(err)
}

func errNotShared(folder string) error {
	return fmt.Errorf("content from %s stays on this device, because the folder is excluded or policy "+
		"withholds it, so nothing was sent; go on without this tool", folder)
}

// unanswered adds what to do next to a failure that is not the server's own refusal.
func unanswered(err error) error {
	if _, refused := errors.AsType[*protocol.Problem](err); err == nil || refused {
		return err
	}
	return fmt.Errorf("%w; try again later, or see `halofy-agent doctor`", err)
}

// mayUseTools says why a session cannot use the tools now. With no host, it is the person who asks.
func (a *Account) mayUseTools(from gate.Origin, held bool) error {
	now := a.standing.Load()
	choice := now.subject.Consent.Now()
	_, accepted := now.subject.Accepted(from)
	switch {
	case now.seed == nil:
		return errSignedOut
	case held || choice.Paused:
		return errPaused
	case from.Host == "":
		return nil
	case !choice.Covers(from.Host, event.Delivery) || !choice.Covers(from.Host, event.Tools):
		return fmt.Errorf("this needs consent to `delivery` and `tools` for %s; the person can give it with "+
			"`halofy-agent login`", from.Host)
	case choice.Suspended(from.Host), from.Profile != "" && !accepted:
		return fmt.Errorf("this profile is not connected; the person can run `halofy-agent install %s`", from.Host)
	case a.link.Gate().Off(&now.subject, "adapter:"+from.Host):
		return fmt.Errorf("an administrator has switched Halofy off for %s; go on without this tool", from.Host)
	}
	return nil
}

// shareable returns what the archive would keep of an event's content now, or nil. Nothing is recorded.
func (a *Account) shareable(ctx context.Context, from gate.Origin, e event.Event) *event.Content {
	subject := &a.standing.Load().subject
	if e.Time = time.Now(); e.Time.Before(subject.Consent.Now().From) { // the clock was set back
		e.Time = subject.Consent.Now().From
	}
	for _, kept := range a.link.Gate().Admit(ctx, subject, from, []hosts.Record{{Event: e}}) {
		if kept.Type == e.Type {
			return kept.Content
		}
	}
	return nil
}

// Whence returns the session that a call of a tool comes from.
func (a *Account) Whence(_ context.Context, call control.ToolCall) (gate.Origin, error) {
	return a.announced.origin(call), nil
}

// Handoff returns the person's last session in a project, as far as the archive has it and could have it now.
func (a *Account) Handoff(ctx context.Context, s control.Succession) (protocol.Handoff, error) {
	if err := a.mayUseTools(s.To, s.Held); err != nil {
		return protocol.Handoff{}, err
	}
	query, err := a.handoffQuery(ctx, s)
	if err != nil || len(query.Consent.Hosts) == 0 {
		return protocol.Handoff{}, err
	}
	client, key, err := a.signer()
	if err != nil {
		return protocol.Handoff{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, toolPatience)
	defer cancel()
	_ = a.catchUp(ctx) // only the last reply may depend on it
	if err := a.send(ctx); err != nil {
		return protocol.Handoff{}, unanswered(err)
	}
	h, err := client.Handoff(ctx, key.Signer(), query)
	if h.From != nil && a.sharedFolder(ctx, h.From.Host, h.From.Folder) == "" { // it has been excluded since
		return protocol.Handoff{}, errNotShared(h.From.Folder)
	}
	return h, unanswered(err)
}

func (a *Account) handoffQuery(ctx context.Context, s control.Succession) (protocol.HandoffQuery, error) {
	choice := a.standing.Load().subject.Consent.Now()
	query := protocol.HandoffQuery{Consent: choice.Consent, Below: s.Project.Below, Asking: s.To.Session}
	if !slices.Contains(choice.Categories, event.Prompts) {
		return query, errors.New("prompts are not shared, so there is no task to hand over; " +
			"the person can consent to `prompts` with `halofy-agent login`")
	}
	if _, known := all.Named(s.From); s.From != "" && !known {
		return query, fmt.Errorf("%.40q is not a coding agent; name one of %v", s.From, all.Names())
	}
	query.Consent.Hosts = slices.DeleteFunc(slices.Clone(choice.Hosts), func(host string) bool {
		return choice.Suspended(host) || host != s.From && (s.From != "" || host == s.To.Host)
	})
	if len(query.Consent.Hosts) == 0 {
		return query, nil
	}
	query.Consent.Hosts = slices.DeleteFunc(query.Consent.Hosts, func(host string) bool {
		return a.sharedFolder(ctx, host, s.To.Project) == ""
	})
	if len(query.Consent.Hosts) == 0 {
		return query, errNotShared(s.To.Project)
	}
	for _, folder := range s.Project.Folders {
		if shared := a.sharedFolder(ctx, query.Consent.Hosts[0], folder); shared != "" {
			query.Folders = append(query.Folders, shared)
		}
	}
	if len(query.Folders) == 0 {
		return query, errNotShared(s.To.Project)
	}
	return query, nil
}

// sharedFolder returns a folder's path as the archive would have it with a host's prompt, or "" if it would not.
func (a *Account) sharedFolder(ctx context.Context, host, folder string) string {
	prompt := event.Event{Type: event.Prompt, Content: &event.Content{Text: memory.Handoff, Project: folder}}
	if kept := a.shareable(ctx, gate.Origin{Host: host, Project: folder}, prompt); kept != nil && kept.Text != "" {
		return kept.Project
	}
	return ""
}

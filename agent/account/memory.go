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
	"halofy-agent/agent/exclude"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
)

// toolPatience is how long a coding agent is kept waiting for the server.
const toolPatience = 15 * time.Second

var (
	errPaused   = errors.New("sharing is paused, so nothing was sent; `halofy-agent resume` ends the pause")
	errWithheld = errors.New("nothing was sent: your organization's policy keeps this content on the device, " +
		"or it is not plain text; go on without it")
	errExcluded = errors.New("this work touches a folder that is excluded from sharing, so it stays on this device; " +
		"`halofy-agent exclude` lists those")
)

// Tool passes a call of a memory tool on to the server. Its arguments leave the
// device only as the archive could have them: consented, not excluded, and redacted.
func (a *Account) Tool(ctx context.Context, call control.ToolCall) (memory.Answer, error) {
	if len(call.Arguments) > memory.MaxArguments {
		return memory.Answer{}, fmt.Errorf("the arguments are over %d KiB; shorten them", memory.MaxArguments>>10)
	}
	from := a.announced.Origin(call)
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
	content := &event.Content{Input: call.Arguments, Project: from.Project}
	if from.Project != call.Folder {
		call.Real = ""
	}
	shared := a.shareable(ctx, from, event.Event{
		Type: event.ToolCall, Tool: &event.Tool{Name: call.Tool, Kind: event.MCP}, Content: content,
	})
	switch {
	case shared == nil || shared.Input == nil:
		return memory.Answer{}, errWithheld
	case a.keptOut(ctx, from.Project, call.Real, content):
		return memory.Answer{}, errExcluded
	case call.Tool == memory.Write && a.mayRetell(from):
		return memory.Answer{}, errors.New("this conversation has read what is excluded, or what policy keeps from the " +
			"server, so it saves no memories; save this from a new one")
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
	var admitted []event.Event
	a.Share.Work(func() { admitted = a.link.Gate().Admit(ctx, subject, from, []hosts.Record{{Event: e}}, nil) })
	for _, kept := range admitted {
		if kept.Type == e.Type {
			return kept.Content
		}
	}
	return nil
}

// keptOut reports whether work in a folder, with some content, touches an excluded one. Given
// the folder's real path, it does not need the companion.
func (a *Account) keptOut(ctx context.Context, folder, resolved string, content *event.Content) bool {
	now := a.standing.Load()
	excluded := a.exclusions(now, nil).Honoured(ctx, folder, now.subject.Excluded.Now())
	if len(excluded) == 0 {
		return false
	}
	screen := exclude.Screen{Home: now.subject.Home, Project: folder, Links: map[string]string{}}
	paths := screen.Paths()
	for _, path := range paths {
		screen.Links[path] = resolved
	}
	known := true
	if resolved == "" {
		screen.Links, known = linksBy(ctx, a.companions.await(ctx)).Follow(paths)
	}
	_, touched := screen.Touched(excluded, paths, event.Event{Content: content})
	return touched || !known || folder == ""
}

// mayRetell reports whether a session has read what is kept from the server, so that a memory could tell of it.
func (a *Account) mayRetell(from gate.Origin) bool {
	recorder := a.standing.Load().recorder
	return recorder != nil && recorder.MayRetell(from)
}

// Whence returns the session that a call of a tool comes from.
func (a *Account) Whence(_ context.Context, call control.ToolCall) (gate.Origin, error) {
	return a.announced.Origin(call), nil
}

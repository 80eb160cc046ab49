package account

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
)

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
	if recorder, from := a.reader(); recorder != nil {
		_ = a.noteRead(recorder.CatchUpRecent(ctx, from)) // only the last reply may depend on it
	}
	if err := a.send(ctx); err != nil {
		return protocol.Handoff{}, unanswered(err)
	}
	h, err := client.Handoff(ctx, key.Signer(), query)
	if err != nil || h.From == nil {
		return h, unanswered(err)
	}
	// What was shared then may have been excluded since.
	excluded := func(text string) bool {
		return a.keptOut(ctx, h.From.Folder, h.From.Folder, &event.Content{Text: text})
	}
	if excluded(h.Task) {
		return protocol.Handoff{}, errExcluded
	}
	told := len(h.Earlier) + len(h.Changed) + len(h.Read)
	h.Earlier = slices.DeleteFunc(h.Earlier, excluded)
	h.Changed, h.Read = slices.DeleteFunc(h.Changed, excluded), slices.DeleteFunc(h.Read, excluded)
	if len(h.Earlier)+len(h.Changed)+len(h.Read) < told || excluded(h.Reply) {
		h.Reply = ""
	}
	return h, nil
}

func (a *Account) handoffQuery(ctx context.Context, s control.Succession) (protocol.HandoffQuery, error) {
	choice := a.standing.Load().subject.Consent.Now()
	query := protocol.HandoffQuery{Consent: choice.Consent, Below: s.Project.Below, Asking: s.To.Session}
	if !slices.Contains(choice.Categories, event.Prompts) {
		return query, errors.New("prompts are not shared, so there is no task to hand over; " +
			"the person can consent to `prompts` with `halofy-agent login`")
	}
	if a.keptOut(ctx, s.To.Project, s.Real, nil) {
		return query, errExcluded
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
		return query, errWithheld
	}
	for _, folder := range s.Project.Folders {
		if shared := a.sharedFolder(ctx, query.Consent.Hosts[0], folder); shared != "" {
			query.Folders = append(query.Folders, shared)
		}
	}
	if len(query.Folders) == 0 {
		return query, errWithheld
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

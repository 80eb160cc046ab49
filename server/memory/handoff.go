package memory

import (
	"context"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// How much a handoff tells. Text is in bytes.
const (
	maxTask, maxEarlier, maxReply = 8000, 1000, 2000
	earlierPrompts, maxFiles      = 4, 50
	maxFolders, maxPath           = 4, 4096
)

// Handoff retells a person's last session in a project, from the archive. It stores nothing,
// so whatever consent, a pause, an exclusion or retention kept out of the archive is not in it.
func (e *Endpoint) Handoff(ctx context.Context, a store.Account, q protocol.HandoffQuery) (protocol.Handoff, error) {
	var h protocol.Handoff
	if len(q.Folders) == 0 || len(q.Folders) > maxFolders || q.Asking != "" && !event.IsLabel(q.Asking) {
		return h, admin.Refuse(protocol.InvalidRequest, "a handoff names 1 to %d folders, and a session or none", maxFolders)
	}
	q.Consent.Hosts = slices.DeleteFunc(slices.Clone(a.Consent.Hosts), func(host string) bool {
		return !q.Consent.Covers(host, event.Prompts)
	})
	records, err := e.store.LastSession(ctx, a, q, func(r *admin.Record) bool { return isTask(q, r) })
	if err != nil {
		return h, err
	}
	for _, r := range records {
		if r.Content != nil && q.Consent.Shares(&r.Event) && a.Consent.Shares(&r.Event) {
			retell(&h, q, r)
		}
	}
	slices.Reverse(h.Earlier)
	return h, e.store.AuditHandoff(ctx, a, h.From)
}

// isTask reports whether the person gave a prompt, in the project.
func isTask(q protocol.HandoffQuery, r *admin.Record) bool {
	if r.Content == nil || r.Content.Text == "" || r.Agent != "" || !q.Covers(r.Content.Project) {
		return false
	}
	host, _ := all.Named(r.Host)
	prompter, prompts := host.(hosts.Prompter)
	return !prompts || !prompter.Prompted(r.Content.Text)
}

// retell adds one event. Prompts come first, and the latest of each type before the others.
func retell(h *protocol.Handoff, q protocol.HandoffQuery, r *admin.Record) {
	text := r.Content.Text
	switch {
	case r.Type == event.ToolCall && h.From != nil:
		if q.Covers(r.Content.Project) || r.Content.Project == "" {
			touch(h, r)
		}
	case r.Agent != "" || text == "":
	case r.Type == event.Reply:
		if h.From != nil && h.Reply == "" && !r.Time.Before(h.From.Time) {
			h.Reply = excerpt(text, maxReply)
		}
	case !isTask(q, r):
	case h.From == nil:
		h.From = &protocol.HandoffSource{Host: r.Host, Session: r.Session, Folder: r.Content.Project, Time: r.Time}
		h.Task = excerpt(text, maxTask)
	case len(h.Earlier) < earlierPrompts:
		h.Earlier = append(h.Earlier, excerpt(text, maxEarlier))
	}
}

// touch lists the files of a tool call, unless policy refused it.
func touch(h *protocol.Handoff, r *admin.Record) {
	host, known := all.Named(r.Host)
	if !known || r.Tool == nil || r.Receipt != nil && r.Receipt.Outcome == event.Deny {
		return
	}
	files := &h.Read
	if r.Tool.Kind == event.Write {
		files = &h.Changed
	}
	for _, path := range host.Describe(r.Tool.Name, r.Content.Input).Paths {
		if len(*files) < maxFiles && len(path) <= maxPath && !slices.Contains(*files, path) {
			*files = append(*files, path)
		}
	}
}

func excerpt(text string, limit int) string {
	if len(text) > limit {
		return input.Clip(text, limit) + " […]"
	}
	return text
}

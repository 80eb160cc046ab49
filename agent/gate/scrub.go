package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// scrubContent makes e's content fit to store, and returns a gap for a body that it
// had to leave out.
func (in *intake) scrubContent(ctx context.Context, e *event.Event, call *event.Call, from sources) []event.Event {
	original, content := e.Content, *e.Content
	e.Content = &content
	var gaps []event.Event
	// An event has one body: a text, a tool's input or a tool's output.
	body := slices.Concat([]byte(content.Text), content.Input, content.Output)
	leaveOut := func(reason event.Reason) {
		content = event.Content{Project: content.Project, Home: content.Home}
		gap := e.Gap(reason)
		gap.Missing.Bytes = int64(len(body))
		if reason != event.CredentialFile { // a short secret could be guessed from its digest
			digest := sha256.Sum256(body)
			gap.Missing.Digest = hex.EncodeToString(digest[:])
		}
		gaps = append(gaps, gap)
	}

	switch {
	case len(body) == 0:
	case holdsCredentials(e.Type, call, from, body):
		in.privacy.search(original) // what it shows may be repeated
		leaveOut(event.CredentialFile)
	case content.Size() > event.MaxContent:
		leaveOut(event.Oversized)
	case detect.Binary(body):
		leaveOut(event.Binary)
	default:
		in.redact(ctx, e, in.privacy.search(original))
	}
	content.Home = in.gate.label(content.Home)
	if found := onlySecrets(in.gate.detector.Find(content.Project)); len(found) > 0 {
		content.Project = string(detect.Redact(content.Project, found))
		count(e, found)
	}
	if content.Size() > event.MaxContent { // placeholders can be longer than secrets
		leaveOut(event.Oversized)
	}
	if content.Size() == 0 {
		e.Content = nil
	}
	return gaps
}

// redact replaces what policy does not allow, and every secret whatever it allows. The
// event's receipt says what was decided about each kind.
func (in *intake) redact(ctx context.Context, e *event.Event, parts *searched) {
	var decided []event.Found
	for i, part := range parts {
		var replace []detect.Finding
		for _, f := range part.found {
			action, found := event.Redact, foundIn(e, f)
			if found.Place != "" {
				action = in.privacy.treat(ctx, found).Action
			}
			if action == event.Block && in.privacy.screened[found] == 0 {
				action = event.Redact // it is too late for more
			}
			decided = tally(decided, event.Found{Kind: f.Kind, Class: string(f.Class), Place: found.Place, Action: action})
			if action != event.Leave || f.Class == detect.Secret {
				replace = append(replace, f)
			}
		}
		if len(replace) == 0 {
			continue
		}
		count(e, replace)
		switch redacted := detect.Redact(part.text, replace); i {
		case 0:
			e.Content.Text = string(redacted)
		case 1:
			e.Content.Input = redacted
		default:
			e.Content.Output = redacted
		}
	}
	if len(decided) == 0 || e.Type.Place() == "" {
		return
	}
	receipt := event.Receipt{
		Outcome: event.Allow, Revision: in.gate.Policy.Revision(), Staged: in.staged, Offline: in.gate.Offline,
	}
	if e.Receipt != nil {
		receipt = *e.Receipt
	} else if slices.ContainsFunc(decided, func(f event.Found) bool { return f.Action == event.Block }) {
		receipt.Outcome = event.Deny
	}
	receipt.Found, e.Receipt = decided, &receipt
}

func tally(list []event.Found, one event.Found) []event.Found {
	at := slices.IndexFunc(list, func(f event.Found) bool { return f.Kind == one.Kind && f.Class == one.Class })
	if at < 0 {
		at, list = len(list), append(list, one)
	}
	list[at].Count++
	return list
}

func count(e *event.Event, replaced []detect.Finding) {
	if e.Redacted == nil {
		e.Redacted = map[string]int{}
	}
	for _, f := range replaced {
		e.Redacted[f.Kind]++
	}
	e.Redactions += len(replaced)
}

func onlySecrets(found []detect.Finding) []detect.Finding {
	return slices.DeleteFunc(found, func(f detect.Finding) bool { return f.Class != detect.Secret })
}

package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// scrub makes e's content fit to store, and returns a gap for a body that it
// had to leave out.
func (in intake) scrub(e *event.Event, call *event.Call) []event.Event {
	content := *e.Content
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
	case in.holdsCredentials(e.Type, call, body):
		leaveOut(event.CredentialFile)
	case content.Size() > event.MaxContent:
		leaveOut(event.Oversized)
	case detect.Binary(body):
		leaveOut(event.Binary)
	}
	e.Redactions = in.redact(&content)
	if content.Size() > event.MaxContent { // placeholders can be longer than secrets
		leaveOut(event.Oversized)
	}
	if content.Size() == 0 {
		e.Content = nil
	}
	return gaps
}

func (in intake) redact(c *event.Content) int {
	var text, project, input, output int
	c.Text, text = in.gate.detector.Text(c.Text)
	c.Project, project = in.gate.detector.Text(c.Project)
	c.Input, input = in.gate.detector.JSON(c.Input)
	c.Output, output = in.gate.detector.JSON(c.Output)
	return text + project + input + output
}

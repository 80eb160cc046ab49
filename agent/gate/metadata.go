package gate

import (
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// Metadata is kept where content is not, and a model or a slip of the keyboard
// can put a secret in the name of a tool, a model or a folder.

// label returns a name or id without secrets.
func (g *Gate) label(text string) string {
	const shortestSecret = 12 // with the name that gives it away
	if len(text) < shortestSecret {
		return text
	}
	return g.detector.Secrets(text)
}

func (g *Gate) relabel(labels ...*string) {
	for _, text := range labels {
		*text = g.label(*text)
	}
}

func (g *Gate) scrubLabels(e *event.Event) {
	g.relabel(&e.HostVersion, &e.Session, &e.Turn, &e.Agent, &e.Model, &e.Mode, &e.Permission, &e.Cause)
	if e.Tool != nil {
		e.Tool = new(*e.Tool)
		g.relabel(&e.Tool.Name, &e.Tool.Call)
	}
	if e.Tokens != nil {
		g.relabel(&e.Tokens.Provider)
	}
}

// scrubOrigin leaves the profile, which the account has named to the service itself.
func (g *Gate) scrubOrigin(c *Capture) {
	g.relabel(&c.Session, &c.Project, &c.Version, &c.Mode, &c.Model, &c.Permission, &c.Agent)
}

// unquote takes out of a rule's message what it quotes of the findings in the step that it
// judged. A password alone, as a message may have it, would not be found again.
func (p *Privacy) unquote(message string, h *Hook) string {
	if len(h.Records) == 0 || h.Records[0].Event.Content == nil {
		return message
	}
	var values []detect.Known
	for _, part := range p.search(h.Records[0].Event.Content) {
		for _, f := range part.found {
			if f.Class == detect.Secret || f.Kind != "email" { // which is found by its shape, and shares parts with names
				values = append(values, detect.Known{Kind: f.Kind, Value: part.text[f.Start:f.End]})
			}
		}
	}
	if len(values) == 0 {
		return message
	}
	return string(detect.Redact(message, detect.Quotes(message, p.Detector.Find(message), values)))
}

// narrow applies a level of capture, and reports whether anything is left of e.
func (in *intake) narrow(e *event.Event, level event.Level) bool {
	switch level {
	case event.Metadata:
		e.Content = nil
	case event.Nothing:
		counts := e.Type == event.Usage || e.Missing != nil && e.Missing.Of == event.Usage
		return counts && (in.subject.Consent.Now().Metered || len(in.subject.Budget.Limits) > 0)
	}
	return true
}

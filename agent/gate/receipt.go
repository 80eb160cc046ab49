package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol/event"
)

// ShortID is how much of a decision's id people are shown.
const ShortID = 10

// receipts returns the hook's records with the decision written into them, and
// gives c the decision alone.
//
// Every judged prompt and tool call carries its receipt. A decision in which a
// rule objected is an event of its own as well, so that it is archived under any
// consent, and can be found without reading conversations.
func (g *Gate) receipts(
	ctx context.Context, s *Subject, h *Hook, d policy.Decision, p *Privacy, c *Capture,
) []hosts.Record {
	records := h.Records
	if h.Drift != nil {
		records = append(records, hosts.Record{Event: h.event(event.Gap)})
		records[len(records)-1].Event.Missing = &event.Missing{Reason: event.Unreadable}
	}
	if !h.Gated() && len(d.Findings) == 0 {
		return records
	}

	receipt := &event.Receipt{Outcome: d.Outcome, Revision: g.Policy.Revision(), Staged: d.Staged, Offline: g.Offline}
	receipt.Found = p.blocked(ctx)
	for _, finding := range d.Findings {
		receipt.Rules, c.Messages = append(receipt.Rules, finding.Rule), append(c.Messages, finding.Message)
	}
	decision := hosts.Record{Event: h.event(event.Decision), Call: h.Call, Native: h.id}
	decision.Event.Receipt = receipt
	if len(h.Records) > 0 {
		decision.Event.Tool = records[0].Event.Tool
	}
	if h.Gated() && h.Moment != hosts.Starting && len(h.Records) > 0 {
		judged := &records[0].Event
		judged.Receipt, judged.Mode, judged.Permission = receipt, h.Mode, h.Permission
		if judged.Content != nil { // a draft policy can then be run over it again
			judged.Content.Project, judged.Content.Home = h.Project, s.Home
		}
		decision.Native = cmp.Or(records[0].Native, h.id)
	}
	bare := decision.Event
	bare.ID = event.ID(s.Person.ID, h.Host(), event.Decision, decision.Native)
	bare.Host, bare.HostVersion, bare.Time = h.Host(), h.Version, h.time
	g.scrubLabels(&bare)
	c.Receipt, c.Objected = &bare, slices.ContainsFunc(d.Findings, h.isNews)

	if c.Objected {
		decision.Event.Content = &event.Content{Text: p.unquote(strings.Join(c.Messages, "\n"), h)}
		records = append(records, decision)
	}
	return records
}

// isNews is false for an audit finding that would repeat at every step of a
// session, such as an unreviewed version. One event at the start records that.
func (h *Hook) isNews(f policy.Finding) bool {
	standing := f.Gate == "host" || f.Gate == "consent" || f.Gate == "privacy" && !f.Incidental
	return !f.Audit || !standing || h.Moment == hosts.Starting
}

func (h *Hook) event(t event.Type) event.Event {
	return event.Event{Type: t, Session: h.Session, Turn: h.Turn, Agent: h.Agent}
}

func hasReceipt(events []event.Event) bool {
	return slices.ContainsFunc(events, func(e event.Event) bool { return e.Receipt != nil })
}

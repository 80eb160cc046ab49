package gate

import (
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol/event"
)

// receipts returns the hook's records with the decision written into them, and
// the decision alone, without content, for when those are not kept.
//
// Every judged prompt and tool call carries its receipt. A decision in which a
// rule objected is an event of its own as well, so that it is archived under any
// consent, and can be found without reading conversations.
func (g *Gate) receipts(h *Hook, d policy.Decision) ([]hosts.Record, *event.Event) {
	records := h.Records
	if h.Drift != nil {
		records = append(records, hosts.Record{Event: h.event(event.Gap)})
		records[len(records)-1].Event.Missing = &event.Missing{Reason: event.Unreadable}
	}
	if !h.Gated() {
		return records, nil
	}

	receipt := &event.Receipt{Outcome: d.Outcome, Revision: g.Policy.Revision(), Offline: g.Offline}
	var messages []string
	for _, finding := range d.Findings {
		receipt.Rules = append(receipt.Rules, finding.Rule)
		messages = append(messages, finding.Message)
	}
	decision := hosts.Record{Event: h.event(event.Decision), Call: h.Call}
	decision.Event.Receipt = receipt
	if h.Moment != hosts.Starting && len(h.Records) > 0 {
		records[0].Event.Receipt = receipt
		decision.Native, decision.Event.Tool = records[0].Native, records[0].Event.Tool
	}
	bare := decision.Event
	bare.ID, bare.Host, bare.HostVersion, bare.Time = h.id, h.spec.Name, h.Version, h.time

	if slices.ContainsFunc(d.Findings, h.isNews) {
		decision.Event.Content = &event.Content{Text: strings.Join(messages, "\n")}
		records = append(records, decision)
	}
	return records, &bare
}

// isNews is false for an audit finding that would repeat at every step of a
// session, such as an unreviewed version. One event at the start records that.
func (h *Hook) isNews(f policy.Finding) bool {
	standing := f.Gate == "host" || f.Gate == "consent"
	return !f.Audit || !standing || h.Moment == hosts.Starting
}

func (h *Hook) event(t event.Type) event.Event {
	return event.Event{Type: t, Session: h.Session, Turn: h.Turn, Agent: h.Agent}
}

func hasReceipt(events []event.Event) bool {
	return slices.ContainsFunc(events, func(e event.Event) bool { return e.Receipt != nil })
}

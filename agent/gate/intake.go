package gate

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"halofy-agent/agent/consent"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol/event"
)

// intake turns one session's records into events. Consent is the ceiling, policy
// may withhold more, and only what is left is worth redacting.
type intake struct {
	gate     *Gate
	subject  *Subject
	origin   Origin
	withheld []event.Category
	level    event.Level
	staged   bool
	privacy  *Privacy
	links    *Links

	behindLinks event.Level // the lowest level of any file that a link has led to
}

func (in *intake) live(ctx context.Context, h *Hook, records []hosts.Record) (events, standby []event.Event) {
	for i, r := range records {
		r.Event.Time = h.time
		e := in.identify(r.Event, cmp.Or(r.Native, h.id+"/"+strconv.Itoa(i)))
		switch {
		case !in.subject.Consent.Live(&e):
		case r.Standby:
			standby = in.keep(ctx, standby, e, r)
		default:
			events = in.keep(ctx, events, e, r)
		}
	}
	return events, standby
}

func (in *intake) past(ctx context.Context, records []hosts.Record) []event.Event {
	var events []event.Event
	history := in.subject.Consent
	var excluded time.Time
	accepted, _ := in.subject.Accepted(in.origin)
	for _, r := range records {
		e := in.identify(r.Event, r.Native)
		if e.Time.Before(accepted) { // from when the profile was private
			continue
		}
		if history.Past(&e) {
			events = in.keep(ctx, events, e, r)
			continue
		}
		// A pause leaves one gap in the session, and nothing that tells what happened in it.
		if then := history.At(e.Time); then.Suspended(e.Host) && !then.From.Equal(excluded) {
			excluded = then.From
			gap := event.Event{Type: event.Gap, Time: then.From, Missing: &event.Missing{Reason: event.Excluded}}
			if in.narrow(&gap, in.level) {
				events = append(events, in.identify(gap, in.origin.Session+"/"+then.From.UTC().String()))
			}
		}
	}
	return events
}

func (in *intake) identify(e event.Event, native string) event.Event {
	e.ID = event.ID(in.subject.Person.ID, in.origin.Host, e.Type, native)
	e.Host = in.origin.Host
	e.HostVersion = cmp.Or(e.HostVersion, in.origin.Version)
	e.Session = cmp.Or(e.Session, in.origin.Session)
	e.Time = e.Time.UTC()
	return e
}

// judge returns what policy withholds of a call and its result, and the level at which it has them captured.
func (in *intake) judge(ctx context.Context, call *event.Call) ([]event.Category, event.Level) {
	d := in.gate.Policy.Decide(ctx, policy.Question{Standing: in.gate.standing(in.subject, in.origin), Call: call})
	return d.Withhold, d.Capture
}

// keep appends a consented event as it may be stored, and a gap for each thing it lost.
func (in *intake) keep(ctx context.Context, events []event.Event, e event.Event, r hosts.Record) []event.Event {
	withheld, level, call := in.withheld, in.level, r.Call
	// A rule that withholds a call must withhold its result too. A judged call has been asked about.
	if call != nil && e.Receipt == nil {
		withheld, level = in.judge(ctx, call)
	}
	from := in.sourcesOf(&e, call)
	if from.behindLinks != nil {
		more, lower := in.judge(ctx, from.call(call))
		withheld, level, in.behindLinks = slices.Concat(withheld, more), level.Least(lower), in.behindLinks.Least(lower)
	}
	if !in.narrow(&e, level) || !consent.Filter(consent.Without(in.subject.Consent.Now().Consent, withheld), &e) {
		return events
	}
	in.gate.scrubLabels(&e)
	var gaps []event.Event
	// A summary, a total and a tool's result each tell of a stretch of time.
	broken := (e.Type == event.Compaction || !r.Since.IsZero()) && !in.subject.Consent.Unbroken(&e, r.Since)
	switch {
	case e.Tokens != nil && broken:
		return append(events, e.Gap(event.Excluded))
	case e.Tokens != nil:
		e.Tokens.Billing = in.subject.Billing(in.origin, e.Tokens.Provider)
	case e.Content == nil:
	case broken:
		e.Content, gaps = nil, []event.Event{e.Gap(event.Excluded)}
	default:
		gaps = in.scrubContent(ctx, &e, call, from)
	}
	if e.Validate() != nil {
		bare := event.Event{ID: e.ID, Time: time.Now().UTC(), Host: e.Host}
		return append(events, bare.Gap(event.Unreadable))
	}
	return append(append(events, e), gaps...)
}

package transcript

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// run is what a session's files hold from one closing to the next. If one process
// wrote it all, then what its total grew by, less its responses, is exactly what
// the host used for itself. Where that is in doubt the answer is a gap, because
// a figure that is too high cannot be taken back from the archive.
type run struct {
	before, closing *closing // before is nil if nobody knows what the total began at

	responses      map[string]event.Tokens // by model
	oldest, newest int64                   // of the responses, in milliseconds
	errands        []errand
	lostAgent      bool // a subagent's responses are in the total, and its file is gone
}

// slack allows for a clock that is corrected a little while a session runs.
const slack = 100 * time.Millisecond

// overlong reports whether the responses span more time than the process that wrote the total ran.
func (r *run) overlong() bool {
	return time.Duration(r.newest-r.oldest)*time.Millisecond > r.closing.Elapsed-r.before.Elapsed+slack
}

// remainder returns what is left for each model, or false if that cannot be told.
func (r *run) remainder() (map[string]event.Tokens, bool) {
	if r.before == nil || r.lostAgent {
		return nil, false
	}
	left := map[string]event.Tokens{}
	for model, tokens := range r.closing.Models {
		left[model] = hosts.Add(tokens, r.before.Models[model], -1)
	}
	models := slices.Sorted(maps.Keys(left))
	for model, tokens := range r.responses {
		model = requested(model, models)
		left[model] = hosts.Add(left[model], tokens, -1)
	}
	for model, t := range left {
		if min(t.Input, t.CacheRead, t.CacheWrite, t.Output) < 0 {
			return nil, false
		}
		// Not every version keeps a total of these parts.
		t.CacheWrite1h, t.Reasoning = min(max(t.CacheWrite1h, 0), t.CacheWrite), min(max(t.Reasoning, 0), t.Output)
		if left[model] = t; t == (event.Tokens{}) {
			delete(left, model)
		}
	}
	return left, true
}

// requested returns the model that was asked for, given the one that answered. A
// provider may add a date to the name, or leave out a region.
func requested(answered string, models []string) string {
	if slices.Contains(models, answered) {
		return answered
	}
	for _, model := range models {
		if len(models) == 1 || strings.Contains(model, answered) || strings.HasPrefix(answered, model) {
			return model
		}
	}
	return answered
}

// span returns times between which the run's requests were made.
func (r *run) span(modified time.Time) (since, until time.Time) {
	c := r.closing
	since, until = cmp.Or(c.first, c.latest, c.Start), cmp.Or(c.next, modified.UTC())
	if since.Before(c.Start) {
		since = c.Start
	}
	if r.before != nil && !c.first.IsZero() {
		// The process was running by its first line of its own, and ran for this long.
		begun := since
		if r.oldest != 0 {
			begun = time.UnixMilli(r.oldest).UTC()
		}
		if end := begun.Add(c.Elapsed - r.before.Elapsed); end.Before(until) {
			until = end
		}
	}
	return since, slices.MaxFunc([]time.Time{until, since, c.latest}, time.Time.Compare)
}

// settle returns the run's usage and gaps, and whether it added up. After a run
// that did not, a remainder may be the responses of a second process.
func (r *run) settle(modified time.Time, suspect bool) (records []hosts.Record, sound bool) {
	left, sound := r.remainder()
	if suspect = suspect && len(left) > 0; suspect {
		left = nil
	}
	since, until := r.span(modified)
	at := event.Event{Type: event.Usage, Time: until, Cause: hosts.Background}
	for _, model := range slices.Sorted(maps.Keys(left)) {
		at.Model, at.Tokens = model, new(left[model])
		records = append(records, hosts.Record{Event: at, Native: "rest/" + r.closing.ID + "/" + model, Since: since})
	}
	// With responses of a killed process taken out too, what is left is real but may be short.
	if sound = sound && !r.overlong(); sound && !suspect {
		return records, true
	}
	if len(r.errands) == 0 {
		return append(records, errand{"rest/" + r.closing.ID, cmp.Or(r.closing.latest, until)}.gap()), sound
	}
	return append(records, gaps(r.errands)...), sound
}

func (e errand) gap() hosts.Record {
	return hosts.Unreadable(event.Event{Time: e.time, Cause: hosts.Background}, event.Usage, e.id)
}

func gaps(errands []errand) (records []hosts.Record) {
	for _, e := range errands {
		records = append(records, e.gap())
	}
	return records
}

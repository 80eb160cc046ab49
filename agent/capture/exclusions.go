package capture

import (
	"context"
	"slices"

	"halofy-agent/agent/exclude"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Exclusions applies an account's excluded folders to what the gate has let through.
type Exclusions struct {
	Gate    *gate.Gate
	Subject *gate.Subject
	// If links cannot be followed, any path could lead to an excluded folder, so the content is left out.
	Links *gate.Links
}

// Honoured returns those of some folders that policy lets the person keep out of a session. It must allow that
// for the session's own folder too, or excluding one above it would be a way around.
func (x Exclusions) Honoured(ctx context.Context, project string, folders exclude.List) exclude.List {
	forbidden := func(folder string) bool { return folder != "" && !x.Gate.MayExclude(ctx, x.Subject, folder) }
	if len(folders) == 0 || forbidden(project) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(folders), func(f exclude.Folder) bool {
		return forbidden(f.Path) || forbidden(f.Real)
	})
}

// Hook takes the content out of what a hook has captured, if it touches an excluded folder.
func (x Exclusions) Hook(ctx context.Context, hook *gate.Hook, c *gate.Capture) {
	folders := x.Honoured(ctx, c.Project, x.Subject.Excluded.Now())
	if c.Person == "" || len(folders) == 0 {
		return
	}
	calls := []*event.Call{hook.Call}
	for _, r := range hook.Records {
		if !slices.Contains(calls, r.Call) {
			calls = append(calls, r.Call)
		}
	}
	screen := exclude.Screen{Home: x.Subject.Home, Project: c.Project}
	paths := screen.Paths(calls...)
	var known bool
	screen.Links, known = x.Links.Follow(paths)
	// The records have what consent or a limit has taken from the events, and the model has read that too.
	seen := slices.Concat(c.Events, c.Standby)
	for _, r := range hook.Records {
		seen = append(seen, r.Event)
	}
	folder, touched := screen.Touched(folders, paths, seen...)
	if c.Excluded = folder.Path; touched || !known {
		c.Events, c.Standby = exclude.Strip(c.Events...), exclude.Strip(c.Standby...)
	}
}

// Transcript does the same for the events that some records of a transcript have become, each by its own time.
func (x Exclusions) Transcript(
	ctx context.Context, to *Recorder, from gate.Origin, records []hosts.Record, events []event.Event,
) (kept []event.Event) {
	if len(events) == 0 {
		return nil
	}
	earliest := slices.MinFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) }).Time
	folders := x.Honoured(ctx, from.Project, x.Subject.Excluded.At(earliest))
	if len(folders) == 0 {
		return events
	}
	screen := exclude.Screen{Home: x.Subject.Home, Project: from.Project}
	paths := map[string][]string{"": screen.Paths()} // by the id of a tool call
	every := slices.Clone(paths[""])
	for _, r := range records {
		if r.Call != nil {
			named := screen.Paths(r.Call)
			paths[callOf(&r.Event)], every = append(paths[callOf(&r.Event)], named...), append(every, named...)
		}
	}
	var known bool
	screen.Links, known = x.Links.Follow(every)
	for _, e := range events {
		named := paths[callOf(&e)]
		if named == nil {
			named = paths[""]
		}
		folder, touched := screen.Touched(folders.At(e.Time), named, e)
		if touched {
			to.noteTouch(from, folder.Path, e)
		}
		if touched || !known {
			kept = append(kept, exclude.Strip(e)...)
		} else {
			kept = append(kept, e)
		}
	}
	return kept
}

func callOf(e *event.Event) string {
	if e.Tool == nil {
		return ""
	}
	return e.Tool.Call
}

package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"halofy-agent/agent/capture"
	"halofy-agent/agent/control"
	"halofy-agent/agent/exclude"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/uplink"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// screenWait is how long a hook waits for the companion to follow links. After that the host gets its answer,
// and the events are queued when the companion has given its own.
const screenWait = 250 * time.Millisecond

// screenings keeps the hooks that wait for the companion in order. Each closes its channel when it is done.
type screenings struct{ latest atomic.Pointer[signal] }

// Exclude adds or ends an exclusion, or with neither only lists them.
func (a *Account) Exclude(ctx context.Context, change control.Excluding) (_ []control.Exclusion, err error) {
	switch folder := change.Folder; {
	case folder.Path == "":
	case change.Undo:
		err = a.update(func(r *record) error {
			var found bool
			if r.Excluded, found = r.Excluded.Without(folder, time.Now()); !found {
				return fmt.Errorf("%s is not one of the excluded folders; `halofy-agent exclude` lists them", folder.Path)
			}
			return nil
		})
	default:
		err = a.addExclusion(ctx, folder)
	}
	list := []control.Exclusion{}
	for _, folder := range a.standing.Load().subject.Excluded.Now() {
		list = append(list, control.Exclusion{Folder: folder, Honoured: a.honours(ctx, "", folder)})
	}
	return list, err
}

func (a *Account) addExclusion(ctx context.Context, folder exclude.Folder) error {
	if _, err := (exclude.List{}).With(folder); err != nil {
		return err
	}
	if !a.honours(ctx, "", folder) {
		return fmt.Errorf("your organization's policy does not let you exclude %s; `halofy-agent pause` stops sharing",
			folder.Path)
	}
	err := a.update(func(r *record) (err error) {
		r.Excluded, err = r.Excluded.With(folder)
		return err
	})
	now := a.standing.Load()
	if now.recorder == nil || !slices.Contains(now.subject.Excluded, folder) {
		return err
	}
	defer a.toSend.raise()
	defer a.upload.interrupt() // again, for a batch that was taken meanwhile
	a.upload.interrupt()
	return errors.Join(err, now.recorder.Exclude(folder, now.subject.Home, func(project string) bool {
		return a.honours(ctx, project, folder)
	}))
}

func (a *Account) honours(ctx context.Context, project string, folder exclude.Folder) bool {
	return len(a.exclusions(ctx, a.standing.Load()).Honoured(ctx, project, exclude.List{folder})) > 0
}

// wasExcluded reports whether a folder's exclusion covers a time.
func (a *Account) wasExcluded(path string, at time.Time) bool {
	return slices.ContainsFunc(a.standing.Load().subject.Excluded.At(at), func(f exclude.Folder) bool {
		return f.Path == path && a.honours(context.Background(), "", f)
	})
}

func (a *Account) exclusions(ctx context.Context, now *standing) capture.Exclusions {
	links := func(paths []string) (map[string]string, error) {
		// The newest may be a command that is just leaving.
		for tries := 0; tries < 3 && a.companions.await(ctx) != nil; tries++ {
			if companion := a.companions.newest(); companion != nil {
				if links, err := control.Links.Call(ctx, companion, paths); !errors.Is(err, control.ErrGone) {
					return links, err
				}
			}
			uplink.Sleep(ctx, 10*time.Millisecond)
		}
		return nil, control.ErrGone
	}
	return capture.Exclusions{Gate: a.link.Gate(), Subject: &now.subject, Links: links}
}

// screen is keep for an account that may have excluded folders. summoned means that the companion will only
// start once this hook has been answered.
func (a *Account) screen(ctx context.Context, now *standing, hook *gate.Hook, captured *gate.Capture, summoned bool) {
	if captured.Person == "" || len(now.subject.Excluded.Now()) == 0 {
		a.keep(now, captured)
		return
	}
	done, own := make(signal), *captured
	before := a.screenings.latest.Swap(&done)
	go func() {
		defer close(done)
		a.exclusions(ctx, now).Hook(ctx, hook, &own)
		if before != nil {
			before.wait(ctx, nil)
		}
		a.keep(now, &own)
	}()
	if !summoned {
		done.wait(ctx, time.After(screenWait))
	}
}

// awaitScreenings returns when the hooks that have been answered are in the queue.
func (a *Account) awaitScreenings(ctx context.Context) {
	if latest := a.screenings.latest.Load(); latest != nil {
		latest.wait(ctx, nil)
	}
}

// admit turns the records of a transcript into the events that may be kept.
func (a *Account) admit(ctx context.Context, now *standing, from gate.Origin, records []hosts.Record) []event.Event {
	a.awaitScreenings(ctx)
	events := a.link.Gate().Admit(ctx, &now.subject, from, records)
	return a.exclusions(ctx, now).Transcript(ctx, now.recorder, from, records, events)
}

// overruled warns a person whose session starts in an excluded folder that policy has since forbidden.
func (a *Account) overruled(ctx context.Context, hook *gate.Hook) string {
	for _, folder := range a.standing.Load().subject.Excluded.Now() {
		if folder.Holds(hook.Project) && !a.honours(ctx, hook.Project, folder) {
			return "Halofy: your organization's policy does not let you exclude this folder, so this conversation " +
				"is shared. `halofy-agent pause` stops sharing."
		}
	}
	return ""
}

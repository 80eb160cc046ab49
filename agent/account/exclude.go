package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"halofy-agent/agent/capture"
	"halofy-agent/agent/control"
	"halofy-agent/agent/exclude"
	"halofy-agent/agent/gate"
)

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
	return len(a.exclusions(a.standing.Load(), nil).Honoured(ctx, project, exclude.List{folder})) > 0
}

// wasExcluded reports whether a folder's exclusion covers a time.
func (a *Account) wasExcluded(path string, at time.Time) bool {
	return slices.ContainsFunc(a.standing.Load().subject.Excluded.At(at), func(f exclude.Folder) bool {
		return f.Path == path && a.honours(context.Background(), "", f)
	})
}

func (a *Account) exclusions(now *standing, links *gate.Links) capture.Exclusions {
	return capture.Exclusions{Gate: a.link.Gate(), Subject: &now.subject, Links: links}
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

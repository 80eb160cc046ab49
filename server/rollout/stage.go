package rollout

import (
	"fmt"
	"slices"
	"strings"

	"halofy-agent/policy/bundle"
	"halofy-agent/server/admin"
)

// Stage puts a layer in force for some, and ends any earlier stage.
func Stage(layer bundle.Layer, to admin.Audience) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		stage := &bundle.Stage{Layer: layer}
		aim(stage, to)
		done := outcome("staged %s for %s", describe(layer), audience(stage))
		if r.Stage != nil {
			done.Summary += ", and ended the stage for " + audience(r.Stage)
		}
		r.Stage = stage
		return done, nil
	}
}

// Restage widens or narrows the running stage.
func Restage(to admin.Audience) Change {
	return staged(func(r *bundle.Release) (admin.Policy, error) {
		before := audience(r.Stage)
		aim(r.Stage, to)
		done := outcome("the stage is for %s", audience(r.Stage))
		done.Unchanged = audience(r.Stage) == before
		return done, nil
	})
}

// Promote makes the running stage the base.
func Promote() Change {
	return staged(func(r *bundle.Release) (admin.Policy, error) {
		done := outcome("promoted the stage, %s, to everyone", describe(r.Stage.Layer))
		done.Notes = disarmed(r.Base, r.Stage.Layer)
		r.Base, r.Stage = r.Stage.Layer, nil
		return done, nil
	})
}

// Abort drops the running stage.
func Abort() Change {
	return staged(func(r *bundle.Release) (admin.Policy, error) {
		done := outcome("ended the stage for %s", audience(r.Stage))
		r.Stage = nil
		return done, nil
	})
}

func staged(change Change) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		if r.Stage == nil {
			return refuse("no stage is running; start one with `halofyctl policy publish DIR --stage TEAM`")
		}
		return change(r)
	}
}

func aim(stage *bundle.Stage, to admin.Audience) {
	if to.Teams != nil {
		stage.Teams = slices.Compact(slices.Sorted(slices.Values(to.Teams)))
	}
	if to.Percent != nil {
		stage.Percent = *to.Percent
	}
}

func audience(stage *bundle.Stage) string { return Whom(stage.Teams, stage.Percent) }

// Whom names the members of some teams, and a share of the rest.
func Whom(teams []string, percent int) string {
	switch named := strings.Join(teams, ", "); {
	case percent == 0:
		return named
	case named == "":
		return fmt.Sprintf("%d%% of everyone", percent)
	default:
		return fmt.Sprintf("%s and %d%% of the rest", named, percent)
	}
}

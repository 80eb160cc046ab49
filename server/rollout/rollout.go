// Package rollout is the changes that an administrator can make to a release.
//
// Each is a plain function from one release to the next, which also says in a
// line what it did. Package store runs it on the newest revision, in the
// transaction that signs the next, so that no change is made to a stale copy.
// Teams arrive here in their one spelling, and are known to exist.
package rollout

import (
	"fmt"
	"slices"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Change edits a release. The outcome has no revision yet.
type Change func(*bundle.Release) (admin.Policy, error)

// Publish puts a layer in force for everyone. It ends a running stage, whose
// people would otherwise miss it, and whose promotion would undo it.
func Publish(layer bundle.Layer) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		done := outcome("published %s for everyone", describe(layer))
		done.Notes = disarmed(r.Base, layer)
		if r.Stage != nil {
			done.Summary += ", and ended the stage for " + audience(r.Stage)
		}
		r.Base, r.Stage = layer, nil
		return done, nil
	}
}

// PublishFor makes a layer a team's own.
func PublishFor(team string, layer bundle.Layer) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		done := outcome("published %s as the layer of %s", describe(layer), team)
		done.Notes = disarmed(r.Teams[team], layer)
		if r.Teams == nil {
			r.Teams = map[string]bundle.Layer{}
		}
		r.Teams[team] = layer
		return done, nil
	}
}

// Withdraw removes a team's own layer.
func Withdraw(team string) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		if _, has := r.Teams[team]; !has {
			return refuse("the team %s has no layer of its own; see `halofyctl policy status`", team)
		}
		delete(r.Teams, team)
		return outcome("withdrew the layer of %s", team), nil
	}
}

// Return brings back the rules of an earlier revision. The switches stay, since
// one that was thrown in an emergency must not be undone in passing.
func Return(to admin.Revision) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		done := outcome("rolled back to the rules of revision %d", to.Revision)
		if to.Revision == 0 {
			done = outcome("rolled back to the default policy")
		}
		r.Base, r.Stage, r.Teams = to.Release.Base, to.Release.Stage, to.Release.Teams
		if r.Stage != nil {
			done.Notes = append(done.Notes,
				"A stage is running for "+audience(r.Stage)+"; `halofyctl policy abort` ends it.")
		}
		if !slices.Equal(r.Switches, to.Release.Switches) {
			done.Notes = append(done.Notes, "Switches were not rolled back; see `halofyctl switches list`.")
		}
		return done, nil
	}
}

// Keep changes nothing, for a revision that only has a new number or signature.
func Keep(format string, args ...any) Change {
	return func(*bundle.Release) (admin.Policy, error) { return outcome(format, args...), nil }
}

// Layers describes the layers of a release.
func Layers(r bundle.Release) (layers []admin.Layer) {
	for part := range r.Parts() {
		layer := admin.Layer{Kind: "base", Files: len(part.Source), Audit: part.Audit}
		if part.Staged {
			layer.Kind, layer.Teams, layer.Percent = "stage", r.Stage.Teams, r.Stage.Percent
		} else if part.Team != "" {
			layer.Kind, layer.Teams = "team", []string{part.Team}
		}
		layers = append(layers, layer)
	}
	return layers
}

func describe(layer bundle.Layer) string {
	text := fmt.Sprint(len(layer.Source), " file")
	if len(layer.Source) != 1 {
		text += "s"
	}
	if layer.Audit {
		text += " in audit mode"
	}
	return text
}

// disarmed warns when enforced rules give way to ones that only record.
func disarmed(old, next bundle.Layer) []string {
	if len(old.Source) == 0 || old.Audit || !next.Audit {
		return nil
	}
	return []string{"It is in audit mode and takes the place of enforced rules, so those no longer refuse anything."}
}

func outcome(format string, args ...any) admin.Policy {
	return admin.Policy{Summary: fmt.Sprintf(format, args...)}
}

func refuse(format string, args ...any) (admin.Policy, error) {
	return admin.Policy{}, admin.Refuse(protocol.InvalidRequest, format, args...)
}

package rollout

import (
	"cmp"
	"slices"
	"strings"

	"halofy-agent/hosts/all"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Switches names all that can be switched off.
func Switches() []string {
	var names []string
	for _, host := range all.Names() {
		names = append(names, "adapter:"+host)
	}
	return append(names, "gate:host", "gate:consent", "gate:budget", "gate:privacy", "gate:tool",
		"collector:transcripts", "collector:subscriptions")
}

// Off turns a part of the agent off.
func Off(s bundle.Switch) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		if !slices.Contains(Switches(), s.Name) {
			return noSwitch(s)
		}
		done := outcome("%s is off for %s", s.Name, whom(s))
		if done.Unchanged = slices.Contains(r.Switches, s); !done.Unchanged {
			r.Switches = append(r.Switches, s)
			slices.SortFunc(r.Switches, func(a, b bundle.Switch) int {
				return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Team, b.Team))
			})
		}
		return done, nil
	}
}

// On undoes Off, for that team and those below it.
func On(s bundle.Switch) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		before := len(r.Switches)
		r.Switches = slices.DeleteFunc(r.Switches, func(off bundle.Switch) bool { return covers(s, off) })
		done := outcome("%s is on for %s", s.Name, whom(s))
		done.Unchanged = len(r.Switches) == before
		wider := slices.IndexFunc(r.Switches, func(off bundle.Switch) bool { return covers(off, s) })
		switch {
		case wider >= 0:
			return refuse("%s is off for %s, which includes %s; turn it on there first",
				s.Name, whom(r.Switches[wider]), s.Team)
		case done.Unchanged && !slices.Contains(Switches(), s.Name):
			return noSwitch(s)
		}
		return done, nil
	}
}

// covers reports whether outer is the same switch as inner, for at least the same people.
func covers(outer, inner bundle.Switch) bool {
	return outer.Name == inner.Name && (outer.Team == "" || protocol.Inherits(inner.Team, outer.Team))
}

func whom(s bundle.Switch) string { return cmp.Or(s.Team, "everyone") }

func noSwitch(s bundle.Switch) (admin.Policy, error) {
	return refuse("there is no switch %.80q; use one of %s", s.Name, strings.Join(Switches(), ", "))
}

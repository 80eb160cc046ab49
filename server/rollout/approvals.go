package rollout

import (
	"fmt"
	"slices"

	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Approve adds the version that evidence vouches for to the review table, for every mode.
func Approve(e review.Evidence) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		host, known := all.Named(e.Host)
		if !known {
			return refuse("nothing was approved: %.80q is not a host; give what `halofy-agent hosts review` wrote", e.Host)
		}
		if err := e.Vouches(host.Spec()); err != nil {
			return refuse("nothing was approved: %v", err)
		}
		done := outcome("%s %s is approved", e.Host, e.Version)
		done.Unchanged = slices.ContainsFunc(r.Reviews, isOf(admin.HostVersion{Host: e.Host, Version: e.Version}))
		if !done.Unchanged {
			r.Reviews = append(r.Reviews, protocol.Review{
				Host: e.Host, Version: e.Version, Status: protocol.Reviewed,
				Note: fmt.Sprintf("Passed on %.40s with halofy-agent %.40s; program %.12s.", e.OS, e.Agent, e.Digest),
			})
		}
		return done, nil
	}
}

// Disapprove undoes Approve. The version is then as the rest of the review table has it.
func Disapprove(v admin.HostVersion) Change {
	return func(r *bundle.Release) (admin.Policy, error) {
		if !slices.ContainsFunc(r.Reviews, isOf(v)) {
			return refuse("%.80q has no approval of version %.80q; see `halofyctl hosts list`", v.Host, v.Version)
		}
		r.Reviews = slices.DeleteFunc(r.Reviews, isOf(v))
		return outcome("withdrew the approval of %s %s", v.Host, v.Version), nil
	}
}

func isOf(v admin.HostVersion) func(protocol.Review) bool {
	return func(row protocol.Review) bool { return row.Host == v.Host && row.Version == v.Version }
}
